"""What every part of the recipe agrees on about audio."""

from pathlib import Path

import numpy as np
import soundfile as sf
from numpy.typing import NDArray
from scipy import signal

RATE = 16000
Samples = NDArray[np.float32]


def load_channels(path: Path) -> Samples:
    """(channels, samples)"""
    audio, rate = sf.read(path, dtype="float32", always_2d=True)
    return np.asarray(signal.resample_poly(audio.T, RATE, rate, axis=1), np.float32)


def load(path: Path) -> Samples:
    """The first channel."""
    return np.asarray(load_channels(path)[0])


def rms(x: Samples) -> float:
    return float(np.sqrt(np.mean(np.square(x)) + 1e-20))


def log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    return float(low * (high / low) ** rng.random())


def from_db(db: float) -> float:
    return float(10 ** (db / 20))
