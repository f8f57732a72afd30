// Stretches that the user has marked: {kind, start, end}, where the kind is "keep" or "force".

/** The marks with one more, in order. It joins those of its kind that it meets, and cuts the others. */
export function withMark(marks, {kind, start, end}) {
  const meets = mark => mark.kind === kind && mark.start <= end && start <= mark.end;
  const met = marks.filter(meets);
  const joined = {kind, start: Math.min(start, ...met.map(m => m.start)), end: Math.max(end, ...met.map(m => m.end))};
  const rest = marks.filter(mark => !meets(mark))
    .flatMap(mark => [{...mark, end: Math.min(mark.end, start)}, {...mark, start: Math.max(mark.start, end)}]);
  return [...rest.filter(mark => mark.start < mark.end), joined].sort((a, b) => a.start - b.start);
}

export const timesOf = (marks, kind) => marks.filter(mark => mark.kind === kind).map(({start, end}) => [start, end]);
