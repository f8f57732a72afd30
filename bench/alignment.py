"""Prints the tables of docs/align.md: word times beside PocketSphinx's, and long recordings whose scripts are wrong."""

import argparse
import contextlib
import json
import re
import resource
import subprocess
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pocketsphinx
import soundfile as sf

from bench.common import LEEWARD, cost, run, table

RATE = 16000
VOICES = ("kal16", "awb", "rms", "slt")
TOLERANCES = (0.05, 0.1)
FLOOR = 1e-3  # of the peak. Flite's pauses are quieter than any room.
FILLER = re.compile(r"[<\[(]")
Times = list[tuple[float, float] | None]  # of each word; None if it was not placed


@dataclass
class Sentence:
    audio: Path
    words: list[str]


@cache
def phone_count(word: str) -> int:
    return len(run("flite", "-ps", "-t", word, "-o", "none").split()) - 2


def synthesise(words: list[str], voice: str, path: Path) -> Times:
    """Empty if a word has other phones in the sentence than alone."""
    printed = run("flite", "-voice", voice, "-psdur", "-t", " ".join(words), "-o", path)
    names, ends = zip(*(field.split(":") for field in printed.split()), strict=True)
    phones = [(float(ends[i - 1]), float(ends[i])) for i, name in enumerate(names) if name != "pau"]
    edges = np.cumsum([0, *map(phone_count, words)])
    if edges[-1] != len(phones):
        path.unlink()
        return []
    audio = sf.read(path)[0]
    sf.write(path, 0.2 * (audio / abs(audio).max() + np.random.default_rng(0).normal(0, FLOOR, len(audio))), RATE)
    return [(phones[first][0], phones[end - 1][1]) for first, end in zip(edges, edges[1:], strict=False)]


def child_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def times_in(result: dict[str, Any], words: int) -> Times:
    found = {word["index"]: (word["start"], word["end"]) for part in result["segments"] for word in part["words"]}
    return [found.get(i) for i in range(words)]


def misplaced(found: dict[str, Times], truth: dict[str, Times], tolerance: float) -> float:
    """The percentage of words that are missing, or have either end further off than the tolerance."""
    pairs = [pair for name, times in truth.items() for pair in zip(times, found[name], strict=True)]
    return 100 * float(
        np.mean([not got or abs(np.array(got) - np.array(true)).max() > tolerance for true, got in pairs])
    )


class Sphinx:
    """With its own English model. A sentence that its default beams lose is tried again with wide ones."""

    def __init__(self) -> None:
        usual = {"lm": None, "loglevel": "FATAL", "bestpath": False}
        wide = {"beam": 1e-200, "wbeam": 1e-200, "pbeam": 1e-200}
        self.decoders = (pocketsphinx.Decoder(**usual), pocketsphinx.Decoder(**usual, **wide))

    def align(self, sentence: Sentence, phones: bool) -> Times:
        raw = sf.read(sentence.audio, dtype="int16")[0].tobytes()

        def decode() -> None:
            decoder.start_utt()
            decoder.process_raw(raw, full_utt=True)
            decoder.end_utt()

        for decoder in self.decoders:
            decoder.set_align_text(" ".join(sentence.words))
            decode()
            words = [word for word in decoder.seg() or () if not FILLER.match(word.word)]
            if len(words) == len(sentence.words):
                times: Times = [(word.start_frame / 100, (word.end_frame + 1) / 100) for word in words]
                if phones:
                    decoder.set_alignment()
                    with contextlib.suppress(RuntimeError):  # the first pass's times then stand
                        decode()
                        entries = [(x.name, x.start, x.start + x.duration) for x in decoder.get_alignment()]
                        times = [(start / 100, end / 100) for name, start, end in entries if not FILLER.match(name)]
                return times
        return [None] * len(sentence.words)


class Benchmark:
    """Half of the readers, and the training wind, are for choosing constants. The rest are for reporting."""

    def __init__(self, data: Path, tuning: bool, model: str) -> None:
        self.model, self.work = model, Path("build/bench/alignment") / ("tuning" if tuning else "report")
        self.work.mkdir(parents=True, exist_ok=True)
        readers = sorted((data / "dev/speech").iterdir())
        self.sentences = [
            Sentence(text.with_name(f"{name}.flac"), [word.lower() for word in words])
            for reader in readers[tuning::2]
            for text in sorted(reader.rglob("*.trans.txt"))
            for name, *words in map(str.split, text.read_text().splitlines())
        ]
        part = data / ("train" if tuning else "dev")
        self.noises = {"wind": self.wind([*sorted(part.glob("wind/*.flac")), *sorted(part.glob("gusts/*.flac"))])}
        self.noises["talker"] = f"talker:{data / 'train/voices' if tuning else self.others(readers[1::2])}"

    def wind(self, files: list[Path]) -> str:
        """Each microphone's in turn, at one level."""
        path = self.work / "wind.wav"
        if not path.exists():
            clips = []
            for file in files:
                run("ffmpeg", "-y", "-i", file, "-t", 30, "-af", "pan=mono|c0=c0,highpass=20", "-ar", RATE, path)
                clips.append(sf.read(path)[0])
            sf.write(path, np.concatenate([0.05 * clip / clip.std() for clip in clips]), RATE, "FLOAT")
        return str(path)

    def others(self, readers: list[Path]) -> Path:
        folder = self.work / "others"
        folder.mkdir(exist_ok=True)
        for file in (file for reader in readers for file in reader.rglob("*.flac")):
            (folder / file.name).write_bytes(file.read_bytes())
        return folder

    def noisy(self, source: Path, condition: str) -> Path:
        if condition == "calm":
            return source
        noise, snr, _ = condition.split()
        path = source.with_stem(f"{source.stem}-{noise}-{snr}")
        if not path.exists():
            run(LEEWARD, "mix", source, "--noise", self.noises[noise], "--snr", snr, "--seed", 1, "-o", path)
        return path

    def synthetic(self) -> tuple[Path, dict[str, Times]]:
        folder, saved = self.work / "synthetic", self.work / "truth.json"
        if not saved.exists():
            folder.mkdir(exist_ok=True)
            truth = {}
            for number, sentence in enumerate(self.sentences):
                if times := synthesise(sentence.words, VOICES[number % len(VOICES)], folder / f"{number}.wav"):
                    truth[str(number)] = times
            saved.write_text(json.dumps(truth))
        return folder, json.loads(saved.read_text())

    def align_corpus(self, folder: Path, truth: dict[str, Times]) -> dict[str, Times]:
        """A sentence that is refused has no word placed."""
        (folder / "text").write_text("".join(f"{n} {' '.join(self.sentences[int(n)].words)}\n" for n in truth))
        command = (LEEWARD, "align", self.model, folder, "--format", "json", "--threads", "1")
        results = {x["id"]: x for x in json.loads(subprocess.run(command, capture_output=True, check=False).stdout)}
        return {name: times_in(results.get(name, {"segments": []}), len(times)) for name, times in truth.items()}

    def beside_sphinx(self) -> Iterator[list[str]]:
        clean, truth = self.synthetic()
        seconds, sphinx = sum(sf.info(clean / f"{name}.wav").duration for name in truth), Sphinx()
        print(f"{sum(map(len, truth.values()))} words in {len(truth)} sentences, {seconds:.0f} s\n")

        def timed(clock: Callable[[], float], work: Callable[..., Any], *arguments: object) -> tuple[Any, str]:
            started = clock()
            return work(*arguments), f"{seconds / (clock() - started):.0f}"

        def by_sphinx(folder: Path, phones: bool) -> dict[str, Times]:
            return {n: sphinx.align(Sentence(folder / f"{n}.wav", self.sentences[int(n)].words), phones) for n in truth}

        for condition in ("calm", "wind 0 dB", "talker 10 dB", "talker 5 dB"):
            folder = self.noisy(clean, condition)
            ours, our_speed = timed(child_seconds, self.align_corpus, folder, truth)
            first, words_speed = timed(time.process_time, by_sphinx, folder, False)
            second, phones_speed = timed(time.process_time, by_sphinx, folder, True)
            theirs = {x: min(misplaced(found, truth, x) for found in (first, second)) for x in TOLERANCES}
            errors = [f"{misplaced(ours, truth, x):.1f} / {theirs[x]:.1f}" for x in TOLERANCES]
            yield [condition, *errors, f"{our_speed} / {phones_speed} / {words_speed}"]

    def talk(self, copies: int, unsaid: float, unscripted: float, condition: str) -> tuple[Path, Path, Times, Times]:
        """A recording and its script; when each word's sentence is said, if it is; and the sentences without text."""
        rng = np.random.default_rng(1)
        audio = self.work / f"talk-{copies}-{unsaid * 100:.0f}.wav"
        lines, spans, lacking, clips, now = [], [], [], [], 0.0
        for sentence in self.sentences * copies:
            chance, span = rng.random(), None
            if chance >= unsaid:
                clips.append(sentence.audio)
                span = (now, now := now + sf.info(sentence.audio).duration)
            if chance < 1 - unscripted:
                lines.append(" ".join(sentence.words).capitalize() + ".")
                spans += [span] * len(sentence.words)
            else:
                lacking.append(span)
        if not audio.exists():
            with sf.SoundFile(audio, "w", RATE, 1) as file:
                for clip in clips:
                    samples = sf.read(clip)[0]
                    file.write(0.02 * samples / samples.std())
        (self.work / "talk.txt").write_text(" ".join(lines))
        return self.noisy(audio, condition), self.work / "talk.txt", spans, lacking

    def long_row(self, copies: int, unsaid: float, unscripted: float, condition: str) -> list[str]:
        audio, script, spans, lacking = self.talk(copies, unsaid, unscripted, condition)
        output, started = self.work / "talk.json", child_seconds()
        memory = cost(LEEWARD, "align", self.model, audio, "--text", script, "-o", output, "-f")[1]
        speed, result = sf.info(audio).duration / (child_seconds() - started), json.loads(output.read_text())
        pairs = list(zip(spans, times_in(result, len(spans)), strict=True))
        right = [bool(got and span[0] <= sum(got) / 2 <= span[1]) for span, got in pairs if span]
        left_out = [not got for span, got in pairs if not span]
        named = [(stretch["start"], stretch["end"]) for stretch in result["unscripted"]]

        def meet(some: Any, others: Any) -> int:
            return sum(any(min(a[1], b[1]) - max(a[0], b[0]) > 0.25 for b in others) for a in some)

        return [
            f"{sf.info(audio).duration / 60:.0f} min, {condition}",
            f"{100 * np.mean(right):.1f}",
            f"{100 * np.mean(left_out):.1f}" if left_out else "",
            f"{meet(lacking, named)} of {len(lacking)}" if lacking else "",
            str(len(named) - meet(named, lacking)),
            f"{speed:.0f}",
            f"{memory:.0f}",
        ]

    def long(self) -> Iterator[list[str]]:
        for condition in ("calm", "wind 0 dB", "talker 10 dB"):
            yield ["nothing", *self.long_row(1, 0, 0, condition)]
            yield ["a tenth of each", *self.long_row(1, 0.1, 0.1, condition)]
        yield ["a tenth of the script", *self.long_row(11, 0, 0.1, "wind 0 dB")]

    def refusals(self) -> Iterator[list[str]]:
        """Of single sentences, with their own text and with the next one's."""
        clean = self.work / "readers"
        clean.mkdir(exist_ok=True)
        for number, sentence in enumerate(self.sentences):
            (clean / f"{number}.flac").write_bytes(sentence.audio.read_bytes())
        for condition in ("calm", "wind 0 dB", "talker 10 dB"):
            folder, count, row = self.noisy(clean, condition), len(self.sentences), [condition]
            for shift in (0, 1):
                lines = (f"{i} {' '.join(self.sentences[(i + shift) % count].words)}\n" for i in range(count))
                (folder / "text").write_text("".join(lines))
                said = subprocess.run((LEEWARD, "align", self.model, folder), capture_output=True, check=False).stderr
                row.append(f"{said.count(b'does not fit')} of {count}")
            yield row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("tables", nargs="*", default=["beside_sphinx", "long", "refusals"])
    parser.add_argument("--tuning", action="store_true", help="the other readers, and the training wind")
    parser.add_argument("--model", default="english")
    arguments = parser.parse_args()
    benchmark = Benchmark(arguments.shared / "data", arguments.tuning, arguments.model)
    headers = {
        "beside_sphinx": ["", *(f"off by {x * 1000:.0f} ms, %" for x in TOLERANCES), "times real time"],
        "long": ["cut", "", "in place, %", "left out, %", "named", "false", "times real time", "MB"],
        "refusals": ["refused", "with its own text", "with another's"],
    }
    for name in arguments.tables:
        print(table(headers[name], getattr(benchmark, name)()), flush=True)


if __name__ == "__main__":
    main()
