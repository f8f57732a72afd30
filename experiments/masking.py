"""The experiments of Morales, Gu and Gao, "Adding noise to improve noise robustness in speech recognition"."""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import soundfile as sf
from numpy.typing import NDArray

from bench.common import table
from experiments.lab import Lab, error_rates, recordings, speaker_errors, with_interval
from training.signals import RATE, load

Errors = NDArray[np.float64]  # as error_rates gives them
Noise = tuple[str, int]

CROSS_TALK: Noise = ("cross-talk", 15)
NOISES: tuple[Noise, ...] = (("machinegun", 5), CROSS_TALK, ("m109", 5))
MASKS = ("white@10", "white@20", "white@30", "babble@10", "babble@15", "babble@20", "babble@25")


class MaskingPaper:
    def __init__(self, lab: Lab) -> None:
        self.lab, self.test = lab, lab.speech("dev")
        self.masks = MASKS[1::3] if lab.quick else MASKS
        self.lexicon = [] if lab.timit else ["--lexicon", lab.data / "lexicon/cmudict-en-us.dict"]
        masks = [f"--mask={mask}" for mask in ("none", *self.masks)]
        for name, options in {"masks": masks, "multi-style": [*masks, "--multi-style"], "automatic": []}.items():
            lab.make(name, "train", lab.speech("train"), "--context", "none", *self.lexicon, *options)

    def corrupted(self, noise: Noise) -> Path:
        name, snr = noise
        source = f"talker:{self.test}" if name == "cross-talk" else self.lab.data / f"noise/{name}.flac"
        return (
            self.test
            if name == "clean"
            else self.lab.make(f"{name}-{snr}", "mix", self.test, "--noise", source, "--snr", snr)
        )

    def heard(self, noise: Noise, model: str, *options: str) -> Path:
        name = "".join((f"{noise[0]}-{noise[1]}-{model}", *options, ".ctm"))
        return self.lab.make(name, "recognize", self.lab.work / model, self.corrupted(noise), "--phones", *options)

    def member(self, noise: Noise, mask: str, masked: bool = True) -> Path:
        """With one draw of the mask, as in the paper."""
        return self.heard(noise, "masks", f"--only={mask}", "--draws=1" if masked or mask == "none" else "--no-mask")

    def errors(self, hypothesis: Path) -> Errors:
        return error_rates(
            self.lab.once(hypothesis.name, speaker_errors, self.test, hypothesis, "--phones", *self.lexicon)
        )

    def best_mask(self, noise: Noise, kind: str, masked: bool) -> str:
        """The paper picks the level that does best on the test set, and so does this."""
        masks = (mask for mask in self.masks if mask.startswith(kind))
        return min(masks, key=lambda mask: self.errors(self.member(noise, mask, masked))[0])

    def cell(self, noise: Noise, hypothesis: Path) -> str:
        """Accuracy, then the share of the baseline's errors that are gone."""
        errors, baseline = self.errors(hypothesis), self.errors(self.member(noise, "none"))
        return f"{100 - errors[0]:.1f}; {with_interval(100 * (1 - errors / baseline))}"

    def table_1(self) -> None:
        rows = [["baseline", *(with_interval(100 - self.errors(self.member(noise, "none"))) for noise in NOISES)]]
        for kind in ("white", "babble"):
            for masked in (False, True):
                best = [(noise, self.best_mask(noise, kind, masked)) for noise in NOISES]
                cells = (
                    f"{self.cell(noise, self.member(noise, mask, masked))} at {mask.split('@')[1]} dB"
                    for noise, mask in best
                )
                rows.append([f"{kind}, {'masked' if masked else 'no test mask'}", *cells])
        rows += [
            [model, *(self.cell(noise, self.heard(noise, model)) for noise in NOISES)]
            for model in ("multi-style", "automatic")
        ]
        self.lab.say(table(["", *(f"{name} {snr} dB" for name, snr in NOISES)], rows))
        for mask in ("none", self.best_mask(CROSS_TALK, "babble", True)):
            self.lab.say(f"Clean speech, {mask}: {with_interval(100 - self.errors(self.member(('clean', 0), mask)))}\n")

    def figure_2(self) -> None:
        path = recordings(self.test)[0]
        clean, crossed = load(path), load(self.corrupted(CROSS_TALK) / path.relative_to(self.test))
        sf.write(self.lab.work / "example.wav", clean, RATE, "FLOAT")
        babble = f"babble:{self.lab.speech('train')}"
        masked = load(self.lab.make("masked.wav", "mix", self.lab.work / "example.wav", "--noise", babble, "--snr", 15))
        panels = {
            "a) clean": clean,
            "b) cross-talk": crossed,
            "c) clean, masked": masked,
            "d) cross-talk, masked": crossed + masked - clean,
        }
        self.lab.spectrograms("masking-2.jpg", {title: audio[: 4 * RATE] for title, audio in panels.items()})

    def figure_3(self) -> None:
        noises = [CROSS_TALK] if self.lab.quick else [("cross-talk", snr) for snr in (5, 10, 15, 20, 25)]
        mask = self.best_mask(CROSS_TALK, "babble", True)
        curves = {
            "clean models": [self.member(noise, "none") for noise in noises],
            f"{mask}, no test mask": [self.member(noise, mask, False) for noise in noises],
            f"{mask}, masked": [self.member(noise, mask) for noise in noises],
            "automatic": [self.heard(noise, "automatic") for noise in noises],
        }
        figure, axes = plt.subplots(figsize=(6.5, 4.2))
        snrs, rows = [snr for _, snr in noises], []
        for name, outputs in curves.items():
            accuracies = 100 - np.array(list(map(self.errors, outputs)))
            axes.plot(snrs, accuracies[:, 0], "o-", label=name)
            axes.fill_between(snrs, *np.percentile(accuracies, [2.5, 97.5], 1), alpha=0.15)
            rows.append([name, *(f"{value:.1f}" for value in accuracies[:, 0])])
        axes.set(xlabel="cross-talk SNR, dB", ylabel="phone accuracy, %")
        axes.legend()
        self.lab.save(figure, "masking-3.png")
        self.lab.say(table(["", *(f"{snr} dB" for snr in snrs)], rows))

    def figure_4(self) -> None:
        figure, axes = plt.subplots(1, 2, figsize=(12, 4.2), sharey=True)
        rows = []
        for panel, (title, masked) in zip(axes, {"no test mask": False, "masked": True}.items(), strict=True):
            outputs = {mask: self.member(CROSS_TALK, mask, masked) for mask in ("none", *self.masks)}
            best = min(outputs, key=lambda mask: self.errors(outputs[mask])[0])
            voting = ("--align", "time", "--vote", "confidence", "--alpha", 0.7)
            outputs["ROVER"] = self.lab.make(f"rover-{masked}.ctm", "rover", *outputs.values(), *voting)
            other = "automatic" if masked else "multi-style"
            outputs[other] = self.heard(CROSS_TALK, other)
            accuracies = 100 - np.array(list(map(self.errors, outputs.values())))
            reach = abs(np.percentile(accuracies, [2.5, 97.5], 1) - accuracies[:, 0])
            panel.bar(
                list(outputs), accuracies[:, 0], yerr=reach, color=["grey", *["C0"] * len(self.masks), "C1", "C2"]
            )
            panel.set(title=title, ylabel="phone accuracy, %")
            panel.tick_params("x", rotation=45)
            gain = with_interval(100 * (1 - self.errors(outputs["ROVER"]) / self.errors(outputs[best])))
            rows.append([title, self.cell(CROSS_TALK, outputs["ROVER"]), f"{gain} over {best}"])
        self.lab.save(figure, "masking-4.png")
        self.lab.say(table(["ROVER", "against the baseline", "against its best member"], rows))


def main() -> None:
    paper = MaskingPaper(Lab("masking", __doc__))
    paper.table_1()
    paper.figure_2()
    paper.figure_3()
    paper.figure_4()


if __name__ == "__main__":
    main()
