"""Prints docs/timing.md's table of every command, Python call and plugin, and checks the targets for speed."""

import argparse
import os
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product
from pathlib import Path

import leeward
import numpy as np
import soundfile as sf

from bench.common import LEEWARD, cost, run, seconds, table
from bench.timing_inputs import CLIPS, HOURS, LAYOUTS, MINUTES, SECOND, SIZES, WORK, Inputs, aac, ffmpeg

OUT = WORK / "out"
FILES = (SECOND, MINUTES)
Job = Sequence[object] | Callable[[], object]  # a program, or a call in this process
Times = dict[tuple[str, str, int], float]  # by row, size and threads


@dataclass
class Row:
    name: str
    sizes: Sequence[str]
    job: Callable[[str, int], Job]  # from the size and the threads
    threads: Sequence[int] = (1, 2)

    def cells(self) -> Iterator[tuple[str, int]]:
        """The shortest input has only the most threads. So has the longest, unless it is the plainest."""
        for size in self.sizes:
            once = size == SECOND or (size == HOURS and self.name != "clean WAV mono")
            yield from product([size], self.threads[-1:] if once else self.threads)


def command(name: str, sizes: Sequence[str], arguments: Callable[[str], Sequence[object]]) -> Row:
    return Row(name, sizes, lambda size, threads: [LEEWARD, *arguments(size), "--threads", threads])


def cleaning(inputs: Inputs) -> Iterator[Row]:
    def clean(kind: str, layout: str, options: Sequence[object], size: str) -> list[object]:
        source = inputs.field(size, kind, layout)
        return ["clean", source, "-o", OUT / source.name, *options]

    def clean_calm(kind: str, size: str) -> list[object]:
        source = inputs.field(size, kind, "stereo", windy=False)
        return ["clean", source, "-o", OUT / source.name]

    def reencode(layout: str, size: str, _threads: int) -> Job:
        return ffmpeg("-i", inputs.field(size, "MP4", layout), *aac(layout), OUT / "out.mp4")

    for kind, layout in product(("WAV", "FLAC", "MP4"), LAYOUTS):
        is_usual = layout == ("mono" if kind == "WAV" else "stereo")
        sizes = SIZES if is_usual else (*FILES, HOURS) if (kind, layout) == ("WAV", "5.1") else FILES
        yield command(f"clean {kind} {layout}", sizes, partial(clean, kind, layout, []))
    for layout in LAYOUTS:
        yield Row(f"FFmpeg alone, MP4 {layout}", FILES, partial(reencode, layout), [2])
    yield command("clean --report", (*FILES, HOURS), partial(clean, "WAV", "mono", ["--report", OUT / "page.html"]))
    yield command("clean --live", (*FILES, CLIPS), partial(clean, "WAV", "mono", ["--live"]))
    yield command("clean --only", FILES, partial(clean, "WAV", "mono", ["--only", "0-0.5,1:00-2:00"]))
    yield command("clean --channels apart, stereo", FILES, partial(clean, "WAV", "stereo", ["--channels", "apart"]))
    for kind in ("WAV", "MP4"):
        yield command(f"clean {kind} stereo, calm", FILES, partial(clean_calm, kind))
    for method in ("nnsc", "paper", "subtract", "wiener"):
        yield command(f"clean --method {method}", FILES, partial(clean, "WAV", "mono", ["--method", method]))


def other_commands(inputs: Inputs) -> Iterator[Row]:
    field, speech, heard = inputs.field, inputs.speech, inputs.hypotheses
    to = ["-o", OUT / "out"]
    yield command("detect", SIZES, lambda size: ["detect", field(size)])
    yield command("learn", SIZES, lambda size: ["learn", field(size), *to])
    yield command("mix", SIZES, lambda size: ["mix", field(size), "--noise", "wind", "--snr", 20, *to])
    yield command("compare", SIZES, lambda size: ["compare", field(size), field(size)])
    yield command("train", [CLIPS], lambda size: ["train", speech(size), "--lexicon", inputs.lexicon, *to])
    yield command("recognize", SIZES, lambda size: ["recognize", inputs.model(), speech(size)])
    yield command("align", (*FILES, CLIPS), lambda size: ["align", inputs.model(), speech(size)])
    yield command("rover", SIZES, lambda size: ["rover", *heard(size)])
    yield command("score", SIZES, lambda size: ["score", speech(size), heard(size)[0]])


def python_calls(inputs: Inputs) -> Iterator[Row]:
    def on_array(name: str, call: Callable[..., object], **options: object) -> Row:
        def job(size: str, threads: int) -> Job:
            return partial(call, *sf.read(inputs.field(size), dtype="float32"), threads=threads, **options)

        return Row(f"Python {name}", FILES, job)

    def stream(size: str, _threads: int) -> Job:
        blocks = sf.read(inputs.field(size), dtype="float32")[0].reshape(-1, 480)
        return lambda: list(map(leeward.Stream(48000).process, blocks))

    def mask(size: str, _threads: int) -> Job:
        return partial(leeward.Mask(15), sf.read(inputs.speech(size) / "all.wav", dtype="float32")[0])

    def recognize(size: str, threads: int) -> Job:
        model = leeward.Model.load(inputs.model())
        return partial(leeward.recognize, model, *sf.read(inputs.speech(size) / "all.wav"), threads=threads)

    def on_files(call: Callable[..., object], sizes: Sequence[str], files: Callable[[str], Sequence[object]]) -> Row:
        return Row(f"Python {call.__name__}", sizes, lambda size, _: partial(call, *files(size)), [2])

    yield on_array("clean", leeward.clean)
    yield Row("Python Stream, by 10 ms", FILES, stream, [1])
    yield on_array("detect", leeward.detect)
    yield on_array("learn", leeward.learn)
    yield on_array("mix", leeward.mix, noise="wind", snr=20)
    yield Row("Python Mask", FILES, mask, [1])
    yield Row("Python recognize", FILES, recognize)
    yield on_files(leeward.clean_file, (*FILES, CLIPS), lambda size: (inputs.field(size), OUT / "out"))
    yield on_files(leeward.compare, (*FILES, CLIPS), lambda size: (inputs.field(size), inputs.field(size)))
    yield on_files(leeward.train, [CLIPS], lambda size: (inputs.speech(size), inputs.lexicon))
    yield on_files(leeward.align, (*FILES, CLIPS), lambda size: (inputs.model(), inputs.speech(size)))
    yield on_files(leeward.rover, SIZES, lambda size: [inputs.hypotheses(size)])
    yield on_files(leeward.score, SIZES, lambda size: (inputs.speech(size), inputs.hypotheses(size)[0]))


def plugins(inputs: Inputs) -> Iterator[Row]:
    def host(plugin: str, layout: str, size: str, _threads: int) -> Job:
        return ffmpeg("-i", inputs.field(size, "WAV", layout), "-af", plugin + layout, OUT / "out.wav")

    os.environ |= {"LADSPA_PATH": str(LEEWARD.parent), "LV2_PATH": str(LEEWARD.parent / "lv2")}
    kinds = {"LADSPA": "ladspa=leeward_ladspa:leeward_", "LV2": r"lv2=p=urn\\:leeward\\:"}
    for (kind, plugin), layout in product(kinds.items(), ("mono", "stereo")):
        yield Row(f"{kind} {layout}, in FFmpeg", FILES, partial(host, plugin, layout), [1])


def measure(job: Job) -> tuple[float, float]:
    """The best seconds of up to nine runs in about a second, and a program's megabytes."""
    runs: list[tuple[float, float]] = []
    while len(runs) < 9 and sum(time for time, _ in runs) < 1:
        run("rm", "-rf", OUT)
        OUT.mkdir()
        runs.append((seconds(job), 0) if callable(job) else cost(*job))
    return min(runs)


def targets(times: Times, memory: dict[str, float]) -> Iterator[tuple[str, str, float, bool]]:
    for (name, size, threads), time in times.items():
        if not name.startswith("clean"):
            continue
        if size == SECOND:
            yield "1 s clip, under 100 ms", name, 1000 * time, time < 0.1
        if threads == 2 and (one := times.get((name, size, 1))):
            yield "two threads, 1.7 times one", f"{name}, {size}", one / time, one / time >= 1.7
        if size == HOURS and (short := times.get((name, MINUTES, threads))):
            yield "ten times the audio, 11 times as long", name, time / short / 1.2, time / short / 1.2 <= 11
        if alone := times.get((name.replace("clean", "FFmpeg alone,"), size, 2)):
            yield "no longer than FFmpeg alone", f"{name}, {size}, {threads}", time / alone, time <= alone
    yield from (("under 200 MB", name, mb, mb < 200) for name, mb in memory.items() if name.startswith("clean"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path, help="has data/")
    parser.add_argument("--rows", default="", help="a regular expression for their names")
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=SIZES)
    arguments = parser.parse_args()
    inputs = Inputs(arguments.shared / "data")
    times: Times = {}
    memory: dict[str, float] = {}
    print(table(["", *SIZES, "MB"], []), end="")
    for row in (*cleaning(inputs), *other_commands(inputs), *python_calls(inputs), *plugins(inputs)):
        if re.search(arguments.rows, row.name):
            cells: dict[str, list[str]] = {size: [] for size in SIZES}
            for size, threads in row.cells():
                if size in arguments.sizes:
                    time, megabytes = measure(row.job(size, threads))
                    times[row.name, size, threads] = time
                    memory[row.name] = max(memory.get(row.name, 0), megabytes)
                    cells[size].append(np.format_float_positional(time, 3, fractional=False, trim="-"))
            most = f"{memory[row.name]:.0f}" if memory.get(row.name) else ""
            print(f"| {' | '.join([row.name, *map(' / '.join, cells.values()), most])} |", flush=True)
    run("rm", "-rf", OUT)
    checks = sorted(targets(times, memory))
    rows = ([target, name, f"{value:.2f}", "met" if met else "MISSED"] for target, name, value, met in checks)
    print("\n" + table(["target", "row", "measured", ""], rows))


if __name__ == "__main__":
    main()
