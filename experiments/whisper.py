"""What cleaning does to Whisper's word error rate, beside DeepFilterNet3."""

import json
from functools import cache
from pathlib import Path

import ctranslate2
import numpy as np
import soundfile as sf
from huggingface_hub import hf_hub_download
from scipy import signal
from transformers import WhisperProcessor
from transformers.models.whisper.english_normalizer import EnglishTextNormalizer

from bench.cleaners import PEERS
from bench.common import table
from experiments.lab import Counts, Lab, error_rates, recordings, speaker_errors, with_interval
from training.signals import RATE, load, rms

MODELS = ("tiny", "base")
SNRS = (None, -10)
SKIPPED_READERS = 4  # the limit of `--for asr` was chosen on them
CLIP_SECONDS = 29  # Whisper's cost is the same for anything up to 30 s
PROMPT = ["<|startoftranscript|>", "<|en|>", "<|transcribe|>", "<|notimestamps|>"]
MOST_TOKENS = 150  # half again what a reader says in a clip


@cache
def normaliser() -> EnglishTextNormalizer:
    return EnglishTextNormalizer(
        json.loads(Path(hf_hub_download("openai/whisper-tiny", "normalizer.json")).read_text())
    )


class Whisper:
    """OpenAI's weights in 8 bits, decoded greedily."""

    def __init__(self, size: str, work: Path) -> None:
        if not (work / size / "model.bin").exists():
            converter = ctranslate2.converters.TransformersConverter(f"openai/whisper-{size}")
            converter.convert(str(work / size), quantization="int8", force=True)
        self.model = ctranslate2.models.Whisper(str(work / size), compute_type="int8", inter_threads=2, intra_threads=1)
        self.processor = WhisperProcessor.from_pretrained(f"openai/whisper-{size}")

    def transcribe(self, folder: Path, output: Path) -> None:
        paths, jobs = recordings(folder), []
        for first in range(0, len(paths), 8):
            clips = [load(path) for path in paths[first : first + 8]]
            features = self.processor([0.05 * x / rms(x) for x in clips], sampling_rate=RATE, return_tensors="np")
            view = ctranslate2.StorageView.from_array(np.ascontiguousarray(features.input_features))
            jobs += self.model.generate(
                view, [PROMPT] * len(clips), beam_size=1, max_length=2 * MOST_TOKENS, asynchronous=True
            )
        texts = (self.processor.decode(job.result().sequences_ids[0], skip_special_tokens=True) for job in jobs)
        output.write_text(
            "".join(f"{path.stem} {normaliser()(text)}\n" for path, text in zip(paths, texts, strict=True))
        )


class Experiment:
    def __init__(self, lab: Lab) -> None:
        self.lab = lab
        self.whispers = {size: Whisper(size, lab.work) for size in (MODELS[:1] if lab.quick else MODELS)}
        lab.once("prepared", self.prepare)

    def prepare(self) -> None:
        """One clip from each reader, in each wind. The microphones take turns; SNR is measured above 80 Hz."""
        winds = [load(path) for path in recordings(self.lab.data / "dev/gusts")]
        audible = signal.butter(4, 80, "high", fs=RATE, output="sos")
        readers = sorted(self.lab.speech("dev").iterdir())[SKIPPED_READERS:]
        lines = []
        for i, reader in enumerate(readers[:2] if self.lab.quick else readers):
            texts = dict(
                line.split(" ", 1) for path in reader.rglob("*.trans.txt") for line in path.read_text().splitlines()
            )
            clean, said = np.zeros(0, np.float32), ""
            for path in recordings(reader):
                if len(clean) + sf.info(path).frames <= CLIP_SECONDS * RATE:
                    clean, said = np.concatenate([clean, load(path)]), f"{said} {texts[path.stem]}"
            lines.append(f"{reader.name} {normaliser()(said)}\n")
            wind = np.resize(np.roll(winds[i % len(winds)], i * RATE), len(clean))
            wind *= rms(signal.sosfiltfilt(audible, clean)) / rms(signal.sosfiltfilt(audible, wind))
            for snr in SNRS:
                noisy = clean if snr is None else clean + wind * 10 ** (-snr / 20)
                (self.lab.work / f"report-{snr}").mkdir(exist_ok=True)
                sf.write(
                    self.lab.work / f"report-{snr}/{reader.name}.wav", noisy * 0.7 / abs(noisy).max(), RATE, "FLOAT"
                )
        (self.lab.work / "report.txt").write_text("".join(lines))

    def cleaned(self, noisy: Path, *options: str) -> Path:
        return self.lab.make("".join((noisy.name, "-leeward", *options)), "clean", noisy, *options)

    def by_peer(self, noisy: Path, peer: str) -> Path:
        output = self.lab.work / f"{noisy.name}-{peer}"
        output.mkdir(exist_ok=True)
        for path in recordings(noisy):
            self.lab.once(f"{output.name} {path.name}", PEERS[peer], path, output / path.name)
        return output

    def heard(self, size: str, folder: Path) -> Path:
        output = self.lab.work / f"{folder.name}-{size}.txt"
        self.lab.once(output.name, self.whispers[size].transcribe, folder, output)
        return output

    def errors(self, hypothesis: Path) -> Counts:
        return speaker_errors(self.lab.work / "report.txt", hypothesis)

    def outputs(self, size: str, snr: int | None) -> dict[str, Path]:
        noisy = self.lab.work / f"report-{snr}"
        folders = {"untouched": noisy} | {"DeepFilterNet3": self.by_peer(noisy, "DeepFilterNet3")}
        folders |= {"default": self.cleaned(noisy), "`--for asr`": self.cleaned(noisy, "--for=asr")}
        return {name: self.heard(size, folder) for name, folder in folders.items()}

    def report(self, size: str) -> None:
        columns = [
            {name: error_rates(self.errors(path)) for name, path in self.outputs(size, snr).items()} for snr in SNRS
        ]
        rows = [[name, *(f"{column[name][0]:.1f}" for column in columns)] for name in columns[0]]
        for other in ("untouched", "DeepFilterNet3"):
            rows.append(
                [
                    f"`--for asr` less {other}",
                    *(with_interval(column["`--for asr`"] - column[other]) for column in columns),
                ]
            )
        self.lab.say(table([f"whisper-{size}", *("no wind" if snr is None else f"{snr} dB" for snr in SNRS)], rows))


def main() -> None:
    experiment = Experiment(Lab("whisper", __doc__))
    for size in experiment.whispers:
        experiment.report(size)


if __name__ == "__main__":
    main()
