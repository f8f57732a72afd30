"""The experiments of Schmidt, Larsen and Hsiao, "Wind noise reduction using non-negative sparse coding"."""

import shutil
from itertools import product
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import soundfile as sf
from scipy import signal

from bench.common import LEEWARD, figures, run, table
from experiments.lab import Lab, recordings
from training.signals import RATE, Samples, load, rms

Setting = dict[str, float]

SNRS = (0, 3, 6)
GRID = {
    "gamma": (0.5, 0.6, 0.7, 0.8),
    "dictionary-sparsity": (0.2, 0.5),
    "speech-atoms": (32, 64, 128),
    "wind-atoms": (4, 16, 64, 128),
    "speech-sparsity": (0.05, 0.1, 0.2),
    "wind-sparsity": (0, 0.1),
}
PAPERS_BEST: Setting = dict(zip(GRID, (0.6, 0.5, 64, 64, 0.1, 0), strict=True))
SWEEPS = {
    "gamma": (0.3, 0.5, 0.7, 1, 1.5, 2),
    "dictionary-sparsity": (0, 0.2, 0.5, 1, 4),
    "speech-atoms": (4, 8, 16, 32, 64, 128),
    "wind-atoms": (4, 8, 16, 32, 64, 128),
    "speech-sparsity": (0, 0.02, 0.05, 0.1, 0.2, 0.5),
    "wind-sparsity": (0, 0.02, 0.05, 0.1, 0.2),
}
LEARNED = ("gamma", "dictionary-sparsity", "wind-atoms")


def flags(setting: Setting) -> list[str]:
    return [f"--{name}={value:g}" for name, value in setting.items()]


def burg_spectrum(x: Samples, order: int = 32) -> Samples:
    """In dB, at 257 frequencies."""
    forward = backward = x.astype(float) / rms(x)
    predictor, power = np.ones(1), 1.0
    for _ in range(order):
        forward, backward = forward[1:], backward[:-1]
        reflection = -2 * (forward @ backward) / (forward @ forward + backward @ backward)
        forward, backward = forward + reflection * backward, backward + reflection * forward
        predictor = np.append(predictor, 0) + reflection * np.append(0, predictor[::-1])
        power *= 1 - reflection**2
    return np.asarray(10 * np.log10(power / abs(np.fft.rfft(predictor, 512)) ** 2))


class WindPaper:
    def __init__(self, lab: Lab) -> None:
        self.lab, self.sentences = lab, lab.work / "sentences"
        self.rule = ["--iterations", "10"] if lab.quick else []
        lab.once("prepared", self.prepare)

    def prepare(self) -> None:
        """One microphone's wind, without the rumble that a hearing aid would not pass; and eight sentences."""
        for part in ("train", "dev"):
            wind = load(self.lab.data / part / "wind/iks.flac")[: 30 * RATE]
            wind = signal.sosfiltfilt(signal.butter(4, 80, "high", fs=RATE, output="sos"), wind)
            sf.write(self.lab.work / f"{part}-wind.wav", wind, RATE, "FLOAT")
        shortest: dict[Path, Path] = {}
        for path in sorted(recordings(self.lab.speech("dev")), key=lambda path: sf.info(path).duration):
            shortest.setdefault(path.parent if self.lab.timit else Path(path.name.split("-")[0]), path)
        self.sentences.mkdir(exist_ok=True)
        for i, path in enumerate(list(shortest.values())[:8]):
            sf.write(self.sentences / f"{i}.wav", load(path), RATE, "FLOAT")
        (self.lab.work / "an4").mkdir(exist_ok=True)
        shutil.copyfile(self.lab.data / "an4/test/text", self.lab.work / "an4/text")
        for path in recordings(self.lab.data / "an4/test"):
            sf.write(self.lab.work / "an4" / f"{path.stem}.wav", load(path), RATE, "FLOAT")

    def windy(self, corpus: Path, snr: int) -> Path:
        return self.lab.make(
            f"{corpus.name}-{snr}", "mix", corpus, "--noise", self.lab.work / "dev-wind.wav", "--snr", snr
        )

    def paper(self, setting: Setting) -> list[object]:
        learning = flags({name: setting[name] for name in LEARNED})
        dictionary = self.lab.make(
            "wind" + "".join(learning), "learn", self.lab.work / "train-wind.wav", *learning, *self.rule
        )
        return ["--method", "paper", "--dictionary", dictionary, *flags(setting), *self.rule]

    def output_snrs(self, setting: Setting, snr: int) -> list[float]:
        """Of each sentence."""

        def measure() -> list[float]:
            run(
                LEEWARD,
                "clean",
                self.windy(self.sentences, snr),
                "-o",
                self.lab.work / "out",
                "-f",
                *self.paper(setting),
            )
            return [file["snr"] for file in figures("compare", self.sentences, self.lab.work / "out")["files"]]

        return self.lab.once(f"snr {snr} {flags(setting)}", measure)

    def spectra(self) -> None:
        figure, axes = plt.subplots(figsize=(6, 3.6))
        speech = np.concatenate([load(path) / rms(load(path)) for path in recordings(self.sentences)])
        for name, audio in (("speech", speech), ("wind", load(self.lab.work / "dev-wind.wav"))):
            axes.plot(np.linspace(0, 8, 257), burg_spectrum(audio), label=name)
        axes.set(xlabel="kHz", ylabel="dB")
        axes.legend()
        self.lab.save(figure, "wind-1.png")
        last = recordings(self.sentences)[-1].name
        clean, noisy = (load(folder / last) for folder in (self.sentences, self.windy(self.sentences, 3)))
        processed = self.lab.make(
            "example.wav", "clean", self.windy(self.sentences, 3) / last, *self.paper(PAPERS_BEST)
        )
        self.lab.spectrograms(
            "wind-2.jpg", {"speech": clean, "wind": noisy - clean, "both, at 3 dB": noisy, "paper": load(processed)}
        )

    def grid(self) -> None:
        settings: list[Setting] = [dict(zip(GRID, values, strict=True)) for values in product(*GRID.values())]
        if self.lab.quick:
            settings = [settings[0], PAPERS_BEST]
        gains = [
            float(np.mean([np.mean(self.output_snrs(setting, snr)) - snr for snr in SNRS])) for setting in settings
        ]
        order = [int(i) for i in np.argsort(gains)[::-1]]
        shown = {"best": order[0], "the paper's best": settings.index(PAPERS_BEST), "worst": order[-1]}
        rows = (
            [name, *(f"{v:g}" for v in settings[i].values()), f"{gains[i]:.2f}", str(order.index(i) + 1)]
            for name, i in shown.items()
        )
        self.lab.say(table(["", *GRID, "gain, dB", "rank"], rows))

    def sensitivity(self) -> None:
        figure, axes = plt.subplots(2, 3, figsize=(12, 6), sharey=True)
        rows = []
        for number, (panel, (name, values)) in enumerate(zip(axes.flat, SWEEPS.items(), strict=True), 3):
            tried = values[:1] if self.lab.quick else values
            snrs = [self.output_snrs(PAPERS_BEST | {name: value}, 3) for value in tried]
            panel.boxplot(snrs, whis=(0, 100))
            panel.set(
                title=f"Figure {number}",
                xlabel=f"--{name}",
                xticklabels=[f"{v:g}" for v in tried],
                ylabel="output SNR, dB",
            )
            rows.append(
                [name, ", ".join(f"{value:g}: {np.median(snr):.1f}" for value, snr in zip(tried, snrs, strict=True))]
            )
        self.lab.save(figure, "wind-3-8.png")
        self.lab.say(table(["", "median output SNR from 3 dB"], rows))

    def comparison(self) -> None:
        an4, test = self.lab.data / "an4", self.lab.work / "an4"
        recipe = ("--lexicon", an4 / "an4.dic", "--context", "none", "--gaussians", 16, "--mask", "none")
        model = self.lab.make("an4.model", "train", an4 / "train", *recipe)
        methods: dict[str, list[object]] = {
            "unprocessed": ["--limit", 0, "--method", "subtract"],
            "subtract": ["--method", "subtract", "--oracle", test],
            "wiener": ["--method", "wiener"],
            "paper": self.paper(PAPERS_BEST),
            "nnsc": ["--method", "nnsc"],
            "default": [],
        }

        def accuracy(corpus: Path) -> float:
            heard = self.lab.make(f"{corpus.name}.ctm", "recognize", model, corpus, "--lm", an4 / "an4.lm")
            return float(figures("score", test, heard)["accuracy"])

        figure, (left, right) = plt.subplots(1, 2, figsize=(11, 4.2))
        inputs, rows = SNRS[:1] if self.lab.quick else SNRS, []
        for name, options in methods.items():
            outputs = [self.lab.make(f"an4-{snr}-{name}", "clean", self.windy(test, snr), *options) for snr in inputs]
            snrs, rates = [figures("compare", test, output)["snr"] for output in outputs], list(map(accuracy, outputs))
            left.plot(inputs, snrs, "o-", label=name)
            right.plot(inputs, rates, "o-")
            rows.append([name, *(f"{snr:.1f} dB, {rate:.1f}%" for snr, rate in zip(snrs, rates, strict=True))])
        right.axhline(accuracy(test), color="grey", linestyle=":")
        left.set(title="Figure 9", xlabel="input SNR, dB", ylabel="output SNR, dB")
        right.set(title="Figure 10 (dotted: no wind)", xlabel="input SNR, dB", ylabel="word accuracy, %")
        left.legend(loc="center left", bbox_to_anchor=(1, 0.5))
        self.lab.save(figure, "wind-9-10.png")
        self.lab.say(
            table(["", *(f"from {snr} dB" for snr in inputs)], rows) + f"\nWithout wind: {accuracy(test):.1f}%"
        )


def main() -> None:
    paper = WindPaper(Lab("wind", __doc__))
    paper.spectra()
    paper.sensitivity()
    paper.comparison()
    paper.grid()


if __name__ == "__main__":
    main()
