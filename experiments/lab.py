"""What every experiment needs: its options, a folder to resume in, and ways to report."""

import argparse
import json
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar, cast

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray
from scipy import signal

from bench.common import LEEWARD, figures, run
from training.signals import RATE, Samples

T = TypeVar("T")
Counts = dict[str, list[int]]  # each speaker's errors and words


class Lab:
    def __init__(self, name: str, description: str | None) -> None:
        parser = argparse.ArgumentParser(description=description)
        parser.add_argument("data", type=Path, help="laid out as docs/results.md describes")
        parser.add_argument("--timit", type=Path, help="take the speech from TIMIT instead")
        parser.add_argument("--quick", action="store_true", help="a few settings, to see that it runs")
        parser.add_argument("--work", type=Path, default=Path("build/experiments"), help="finished steps are kept here")
        arguments = parser.parse_args()
        self.data: Path = arguments.data
        self.timit: Path | None = arguments.timit
        self.quick: bool = arguments.quick
        self.work: Path = arguments.work / (name + "-timit" * bool(self.timit) + "-quick" * self.quick)
        (self.work / "steps").mkdir(parents=True, exist_ok=True)
        self.report = ""

    def speech(self, part: str) -> Path:
        """The `train` or `dev` corpus."""
        if self.timit is None:
            return self.data / part / "speech"
        return next(path for path in self.timit.iterdir() if path.name.lower() == part.replace("dev", "test"))

    def once(self, name: str, step: Callable[..., T], *arguments: object) -> T:
        """Runs a step unless an earlier run finished it. Its result must be JSON's."""
        record = self.work / "steps" / (re.sub(r"[^\w@.+-]+", "_", name) + ".json")
        if not record.exists():
            record.with_suffix(".partial").write_text(json.dumps(step(*arguments)))
            record.with_suffix(".partial").rename(record)
        return cast(T, json.loads(record.read_text()))

    def make(self, name: str, *command: object) -> Path:
        """The output of a Leeward command."""
        self.once(f"made {name}", run, LEEWARD, *command, "-o", self.work / name, "--force")
        return self.work / name

    def say(self, text: str) -> None:
        print(text, flush=True)
        self.report += text + "\n"
        (self.work / "results.md").write_text(self.report)

    def save(self, figure: Figure, name: str) -> None:
        figure.tight_layout()
        figure.savefig(self.work / name, dpi=75)
        plt.close(figure)

    def spectrograms(self, name: str, signals: dict[str, Samples]) -> None:
        """Four, on one scale."""
        figure, axes = plt.subplots(2, 2, figsize=(11, 6), sharex=True, sharey=True)
        spectra = {title: signal.spectrogram(x, RATE, "hann", 512, 384) for title, x in signals.items()}
        top = 10 * np.log10(max(power.max() for *_, power in spectra.values()))
        for panel, (title, (hz, time, power)) in zip(axes.flat, spectra.items(), strict=True):
            panel.pcolormesh(time, hz / 1000, 10 * np.log10(power + 1e-20), vmin=top - 75, vmax=top, cmap="magma")
            panel.set(title=title, xlabel="s", ylabel="kHz")
            panel.label_outer()
        self.save(figure, name)


def recordings(corpus: Path) -> list[Path]:
    return sorted(path for path in corpus.rglob("*") if path.suffix.lower() in (".wav", ".flac", ".opus"))


def speaker_errors(reference: Path, hypothesis: Path, *options: object) -> Counts:
    """An ID starts with its speaker."""
    counts: dict[str, Any] = {}
    for row in figures("score", reference, hypothesis, *options)["utterances"]:
        speaker = re.split("[-_]", row["id"])[0]
        errors, words = counts.get(speaker, (0, 0))
        counts[speaker] = [errors + row["substitutions"] + row["deletions"] + row["insertions"], words + row["words"]]
    return counts


def error_rates(counts: Counts) -> NDArray[np.float64]:
    """In percent: the rate itself, then that of 2000 resamplings of the speakers, which are the same each time."""
    table = np.array([counts[speaker] for speaker in sorted(counts)])
    draws = np.random.default_rng(0).integers(len(table), size=(2000, len(table)))
    sums = np.vstack([table.sum(0), table[draws].sum(1)])
    return np.asarray(100 * sums[:, 0] / sums[:, 1])


def with_interval(values: Sequence[float] | NDArray[np.float64]) -> str:
    """From a figure and its resamplings, the figure and its 95% interval."""
    low, high = np.percentile(values[1:], [2.5, 97.5])
    return f"{values[0]:.1f} [{low:.1f}, {high:.1f}]"
