"""Prints the tables of docs/recognition-results.md."""

import argparse
import re
import resource
import shutil
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import numpy as np
import soundfile as sf

from bench.common import LEEWARD, cost, figures, run, table
from bench.kaldi import Kaldi, Lexicon, Transcript, bigram

WORK = Path("build/bench/recognition")
OUTPUT = WORK / "out.txt"
SPEED_COLUMNS = ("", "Kaldi, CPU s", "Leeward, CPU s", "times as fast")
KINDS = {"monophones": "none", "triphones": "triphone"}
SYSTEMS = {
    "clean-trained, `--bigram --no-adapt`": ("triphones", "--only=none", "--bigram", "--no-adapt"),
    "clean-trained, `--no-adapt`": ("triphones", "--only=none", "--no-adapt"),
    "clean-trained": ("triphones", "--only=none"),
    "ensemble, `--no-adapt`": ("triphones", "--no-adapt"),
    "**ensemble: the default**": ("triphones",),
    "ensemble, with `--sounds`": ("sounds",),
    "monophones, clean-trained": ("monophones", "--only=none"),
    "monophones, ensemble": ("monophones",),
}


def seconds(work: Callable[..., object], *arguments: object) -> float:
    """The processor time of the programs that `work` runs."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    work(*arguments)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def read_lexicon(path: Path) -> Lexicon:
    lexicon = defaultdict(list)
    for word, *phones in map(str.split, path.read_text().upper().splitlines()):
        lexicon[re.sub(r"\(\d+\)$", "", word)].append(phones)
    return dict(lexicon)


def as_wav(corpus: Path, name: str, lexicon: Lexicon, step: int = 1) -> tuple[Path, Transcript]:
    """Every `step`th utterance whose words are all known, in a form that both toolkits read."""
    lines = [
        line.split()
        for path in (*corpus.rglob("*.trans.txt"), *corpus.glob("text"))
        for line in path.read_text().splitlines()
    ]
    text = {id: words for id, *words in lines if name.endswith("test") or all(word in lexicon for word in words)}
    text = dict(sorted(text.items())[::step])
    folder = WORK / name
    if not (folder / "text").exists():
        folder.mkdir(exist_ok=True)
        for path in corpus.rglob("*"):
            if path.stem in text:
                audio, rate = sf.read(path)
                sf.write(folder / f"{path.stem}.wav", audio.clip(-1, 1), rate, "PCM_16")
        (folder / "text").write_text("".join(f"{id} {' '.join(words)}\n" for id, words in text.items()))
    return folder, text


class Benchmark:
    def __init__(self, data: Path) -> None:
        self.data, self.lexicon, self.dev = data, data / "lexicon/cmudict-en-us.dict", data / "dev/speech"

    def accuracy(self) -> float:
        return float(figures("score", self.dev, OUTPUT, "--phones", "--lexicon", self.lexicon)["accuracy"])

    def train(self, corpus: Path, model: Path, *options: object) -> tuple[float, float]:
        """Processor seconds, and the most memory in MB."""
        command = (LEEWARD, "train", corpus, "--lexicon", self.lexicon, "-o", model, "-f", *options)
        costs = []
        return seconds(lambda: costs.append(cost(*command))), costs[0][1]

    def recognize(self, model: Path, corpus: Path, *options: object) -> float:
        run(LEEWARD, "recognize", model, corpus, "--phones", "-o", OUTPUT, "-f", *options)
        return self.accuracy()

    def features(self) -> None:
        corpus, _ = as_wav(self.data / "train/speech", "known", read_lexicon(self.lexicon))
        kaldi = Kaldi(WORK / "kaldi", {})
        theirs = min(seconds(kaldi.features, "train", corpus) for _ in range(3))
        ours = min(seconds(run, LEEWARD.with_name("bench_features"), corpus) for _ in range(3))
        print(table(SPEED_COLUMNS, [["features", f"{theirs:.1f}", f"{ours:.1f}", f"{theirs / ours:.1f}"]]), flush=True)

    def beside_kaldi(self) -> None:
        lexicon = read_lexicon(self.lexicon)
        corpus, text = as_wav(self.data / "train/speech", "third", lexicon, 3)
        dev, _ = as_wav(self.dev, "dev", lexicon)
        kaldi = Kaldi(WORK / "kaldi", {word: lexicon[word][:1] for words in text.values() for word in words})
        theirs = seconds(kaldi.features, "train", corpus)
        stages = []
        dev_features = seconds(kaldi.features, "dev", dev)
        arpa = bigram([[phone for word in words for phone in lexicon[word][0]] for words in text.values()])

        def adapted_recipe() -> None:
            kaldi.train_triphones(1000, 5000)
            kaldi.train_projected(1000, 7000)
            kaldi.train_adapted(1000, 7000)

        steps: dict[str, Callable[[], None]] = {"mono": lambda: kaldi.train_monophones(text), "sat": adapted_recipe}
        for (kind, context), (name, step) in zip(KINDS.items(), steps.items(), strict=True):
            theirs += seconds(step)
            model = WORK / f"plain-{kind}.model"
            ours, _ = self.train(corpus, model, "--mask", "none", "--context", context, "--threads", 1)
            stages.append((f"training {kind}", theirs, ours, ""))
            kaldi.make_graph(name, {phone: [[phone]] for phone in kaldi.phones[1:]}, arpa)
            their_decoding = dev_features + seconds(kaldi.decode, name, "dev", 6, 60, OUTPUT)
            their_accuracy = self.accuracy()
            for options in (["--bigram"], []) if name == "sat" else ([],):
                command = (LEEWARD, "recognize", model, dev, "--phones", "-o", OUTPUT, "-f", "--threads", 1, *options)
                ours = seconds(run, *command)
                scores = f"{their_accuracy:.1f} / {self.accuracy():.1f}"
                stages.append((" ".join(["decoding", kind, *options]), their_decoding, ours, scores))
        rows = ([name, f"{a:.1f}", f"{b:.1f}", f"{a / b:.1f}", scores] for name, a, b, scores in stages)
        print(table([*SPEED_COLUMNS, "accuracy, Kaldi / Leeward"], rows), flush=True)

    def medley(self) -> Path:
        """The first 2 s of each sound that training has not heard, at one level and in a random order."""
        clips = [sf.read(path, 32000, always_2d=True)[0][:, 0] for path in sorted(self.data.glob("dev/sounds/*/*"))]
        order = np.random.default_rng(0).permutation(len(clips))
        audio = np.concatenate([clips[i] / clips[i].std() for i in order if clips[i].any()])
        sf.write(WORK / "medley.wav", audio / abs(audio).max(), 16000, "FLOAT")
        return WORK / "medley.wav"

    def conditions(self) -> dict[str, Path]:
        noises = {
            "cross-talk 15 dB": (f"talker:{self.dev}", 15),
            "m109 5 dB": (self.data / "noise/m109.flac", 5),
            "phone wind 0 dB": (self.data / "dev/wind/phone.flac", 0),
            "machine gun 5 dB": (self.data / "noise/machinegun.flac", 5),
            "sounds 10 dB": (self.medley(), 10),
        }
        for name, (noise, snr) in noises.items():
            run(LEEWARD, "mix", self.dev, "--noise", noise, "--snr", snr, "-o", WORK / name)
        return {"clean": self.dev} | {name: WORK / name for name in noises}

    def in_noise(self) -> None:
        models: dict[str, tuple[object, ...]] = {
            "monophones": ("--context", "none"),
            "triphones": (),
            "sounds": ("--sounds", self.data / "train/sounds"),
        }
        costs = []
        for name, options in models.items():
            spent = self.train(self.data / "train/speech", WORK / f"{name}.model", *options, "--threads", 2)
            costs.append([name, *(f"{x:.0f}" for x in (*spent, (WORK / f"{name}.model").stat().st_size / 1e6))])
        print(table(["", "training, CPU s", "memory, MB", "model, MB"], costs), flush=True)
        conditions = self.conditions()
        rows = (
            [name, *(f"{self.recognize(WORK / f'{model}.model', c, *options):.1f}" for c in conditions.values())]
            for name, (model, *options) in SYSTEMS.items()
        )
        print(table(["", *conditions], rows), flush=True)

    def lone_utterances(self) -> None:
        """With the clean-trained member of the `noise` table, on a corpus that names no speaker."""
        paths = sorted(self.dev.resolve().rglob("*.flac"))
        (WORK / "lone").mkdir(exist_ok=True)
        (WORK / "lone/wav.scp").write_text("".join(f"{path.stem} {path}\n" for path in paths))
        spans = {"under 5 s": (0, 5), "5 to 10 s": (5, 10), "10 s or more": (10, np.inf)}
        durations = {path.stem: sf.info(path).duration for path in paths}
        rows = []
        for name, options in {"`--no-adapt`": ["--no-adapt"], "default": []}.items():
            self.recognize(WORK / "triphones.model", WORK / "lone", "--only=none", *options)
            scored = figures("score", self.dev, OUTPUT, "--phones", "--lexicon", self.lexicon)["utterances"]
            cells = []
            for low, high in spans.values():
                own = [row for row in scored if low <= durations[row["id"]] < high]
                errors = sum(row["substitutions"] + row["deletions"] + row["insertions"] for row in own)
                cells.append(f"{100 - 100 * errors / sum(row['words'] for row in own):.1f}")
            rows.append([name, *cells])
        print(table(["", *spans], rows), flush=True)

    def on_an4(self) -> None:
        """Kaldi gets its best language-model scale, found on the test set. Leeward gets its defaults."""
        an4 = self.data / "an4"
        lexicon = read_lexicon(an4 / "an4.dic")
        corpus, text = as_wav(an4 / "train", "an4-train", lexicon)
        test, _ = as_wav(an4 / "test", "an4-test", lexicon)
        kaldi = Kaldi(WORK / "kaldi-an4", lexicon)
        kaldi.features("train", corpus)
        kaldi.features("test", test)
        kaldi.train_monophones(text)
        kaldi.train_triphones(600, 5000)

        def errors(decode: Callable[..., object], *arguments: object) -> float:
            decode(*arguments)
            return 100 - float(figures("score", test, OUTPUT)["accuracy"])

        rows = []
        for name, kind in zip(("mono", "tri"), KINDS, strict=True):
            kaldi.make_graph(name, lexicon, (an4 / "an4.lm").read_text())
            best = min(errors(kaldi.decode, name, "test", scale, 16 * scale, OUTPUT) for scale in (10, 14, 18, 22))
            model = WORK / "an4.model"
            run(LEEWARD, "train", corpus, "--lexicon", an4 / "an4.dic", "--context", KINDS[kind], "-o", model, "-f")
            ours = errors(run, LEEWARD, "recognize", model, test, "--lm", an4 / "an4.lm", "-o", OUTPUT, "-f")
            rows.append([kind, f"{best:.1f}", f"{ours:.1f}"])
        print(table(["word error rate", "Kaldi", "Leeward"], rows), flush=True)

    def memory(self) -> None:
        corpus, text = as_wav(self.data / "train/speech", "known", read_lexicon(self.lexicon))
        rows = []
        for copies in (1, 10):
            folder = WORK / "copies"
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            ids = [(f"{id}-{copy}", id) for copy in range(copies) for id in text]
            (folder / "wav.scp").write_text("".join(f"{new} {corpus.resolve() / old}.wav\n" for new, old in ids))
            (folder / "text").write_text("".join(f"{new} {' '.join(text[old])}\n" for new, old in ids))
            elapsed, megabytes = self.train(folder, WORK / "copies.model", "--mask", "none", "--threads", 2)
            rows.append([str(copies), f"{elapsed:.0f}", f"{megabytes:.0f}"])
        print(table(["copies of the corpus", "training, s", "memory, MB"], rows), flush=True)


def main() -> None:
    tables = {
        "features": Benchmark.features,
        "kaldi": Benchmark.beside_kaldi,
        "noise": Benchmark.in_noise,
        "lone": Benchmark.lone_utterances,
        "an4": Benchmark.on_an4,
        "memory": Benchmark.memory,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path, help="has data/")
    parser.add_argument("--tables", nargs="+", choices=tables, default=list(tables))
    arguments = parser.parse_args()
    WORK.mkdir(parents=True, exist_ok=True)
    for name in arguments.tables:
        tables[name](Benchmark(arguments.shared / "data"))


if __name__ == "__main__":
    main()
