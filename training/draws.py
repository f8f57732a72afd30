"""Random choices of excerpts and filters, for the makers of examples. Audio is (channels, samples)."""

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from training.corpus import POOL_RMS, Pool
from training.signals import RATE, Samples, rms

Spectrum = NDArray[np.complex64]


class Draws:
    """For audio of `length` samples. Filters are frequency responses over its DFT."""

    def __init__(self, pools: dict[str, Pool], length: int, rng: np.random.Generator) -> None:
        self.pools, self.length, self.rng = pools, length, rng
        self.hz = np.maximum(fft.rfftfreq(length, 1 / RATE), 1e-3).astype(np.float32)
        self.octaves = np.log2(np.maximum(self.hz, 15) / 15)
        self.audible = self.low_cut(80) * np.float32(np.sqrt(2) / length)

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def pick(self, shares: dict[str, float]) -> str:
        return str(self.rng.choice(list(shares), p=np.divide(list(shares.values()), sum(shares.values()))))

    def level(self, spectrum: Spectrum) -> float:
        """RMS above 80 Hz, so that inaudible rumble does not count."""
        return float(np.linalg.norm(spectrum * self.audible) / np.sqrt(len(spectrum))) + 1e-10

    def samples(self, spectrum: Spectrum) -> Samples:
        return np.asarray(fft.irfft(spectrum, self.length), np.float32)

    def excerpt(self, pool: Pool, speed: float) -> Spectrum:
        """The DFT of an excerpt that is not silent, played `speed` times as fast."""
        length = fft.next_fast_len(min(int(self.length * speed), int(0.9 * pool.shape[1])), real=True)
        for _ in range(5):
            start = self.rng.integers(pool.shape[1] - length)
            x = np.asarray(pool[:, start : start + length], np.float32)
            if rms(x) > POOL_RMS / 6:
                break
        source = fft.rfft(x)
        spectrum = np.zeros((len(pool), len(self.hz)), np.complex64)
        kept = min(source.shape[1], len(self.hz))
        spectrum[:, :kept] = source[:, :kept]
        if kept < len(self.hz) and self.chance(0.7):  # mirror the top to fill the band that slowing empties
            image = source[:, : kept // 3 : -1][:, : len(self.hz) - kept]
            spectrum[:, kept : kept + image.shape[1]] = image * 0.5
        return spectrum

    def colour(self, deviation_db: float, tilt_db: float) -> Samples:
        """A random smooth response. The tilt is per octave."""
        knots = self.rng.normal(0, deviation_db, 10) + self.rng.normal(0, tilt_db) * (np.arange(10) - 5)
        return np.exp(np.interp(self.octaves, np.arange(10), knots * np.log(10) / 20).astype(np.float32))

    def low_cut(self, hz: float, order: int = 4) -> Samples:
        return np.asarray(1 / (1 + np.minimum(hz / self.hz, 1e3) ** order), np.float32)

    def curve(self, knots: NDArray[np.float64]) -> Samples:
        """Straight lines through evenly spaced values."""
        return np.interp(np.linspace(0, len(knots) - 1, self.length), np.arange(len(knots)), knots).astype(np.float32)
