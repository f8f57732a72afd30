"""What the development set lacks: low sounds that are not wind, and long stretches of wind alone."""

from collections import defaultdict
from pathlib import Path

import numpy as np
import soundfile as sf
from scipy import signal

from training import scenes
from training.signals import RATE, Samples, load, rms

CLIPS, LENGTH = 4, 6 * RATE
SEED = 2  # training draws its music and engines with seed 1
CEILING_DB = 60.0


def _above(x: Samples, hz: float) -> Samples:
    return np.asarray(signal.sosfiltfilt(signal.butter(4, hz, "high", fs=RATE, output="sos"), x), np.float32)


def _low_sounds(data: Path) -> dict[str, list[Samples]]:
    rng = np.random.default_rng(SEED)
    deep = [load(data / f"fullband/p{name}_003.flac") for name in (226, 227, 232)]
    tank = load(data / "noise/m109.flac")
    return {
        "deep voice": [signal.resample_poly(voice, 3, 2) for voice in deep],  # men, a fifth lower
        "bass": list(scenes.band(rng, CLIPS, ("bass",)).reshape(CLIPS, -1)),
        "drums": list(scenes.band(rng, CLIPS, ("drums",)).reshape(CLIPS, -1)),
        "engine": [scenes.engine(rng, LENGTH) for _ in range(CLIPS)],
        "tank": [tank[:LENGTH], tank[-LENGTH:]],
    }


def make(data: Path, folder: Path) -> None:
    winds = [load(path) for path in sorted((data / "dev/wind").iterdir())]

    def write(name: str, noisy: Samples, wanted: Samples) -> None:
        for part, audio in (("noisy", noisy), ("clean", wanted)):
            (folder / part).mkdir(parents=True, exist_ok=True)
            sf.write(folder / part / f"{name}.wav", audio * 0.5 / abs(noisy).max(), RATE, "FLOAT")

    for kind, clips in _low_sounds(data).items():
        for i, clip in enumerate(clips):
            wanted, wind = _above(clip[:LENGTH], 30), winds[i % len(winds)][:LENGTH]
            write(f"{kind}_{i}", wanted, wanted)
            write(
                f"low sounds in wind_{kind}{i}", wanted + wind * rms(_above(wanted, 80)) / rms(_above(wind, 80)), wanted
            )
    for i, wind in enumerate(winds):
        write(f"wind alone_{i}", wind, np.zeros_like(wind))


def _flutter_db(x: Samples) -> float:
    """How much the bins below 1 kHz change from frame to frame. Gaussian noise gives 7.9 dB; warbling, more."""
    spectra = signal.stft(x, RATE, nperseg=512, noverlap=0, boundary=None, padded=False)[2][2:32]
    return float(np.diff(10 * np.log10(abs(spectra) ** 2 + 1e-30)).std())


def score(folder: Path, outputs: Path) -> dict[str, float]:
    """The mean SNR of each kind; for wind alone, the least that a recording falls."""
    rows = defaultdict(list)
    for path in sorted((folder / "clean").iterdir()):
        wanted, noisy, got = load(path), load(folder / "noisy" / path.name), load(outputs / path.name)
        kind = path.name.split("_")[0]
        rows[kind].append(min(20 * np.log10(rms(wanted if wanted.any() else noisy) / rms(got - wanted)), CEILING_DB))
        if kind == "wind alone":
            rows["flutter"].append(_flutter_db(got))
    return {kind: float(min(values) if kind == "wind alone" else np.mean(values)) for kind, values in rows.items()}
