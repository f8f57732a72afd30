"""Training examples, made on the fly. The target is everything except the wind."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import fft, ndimage

from training.corpus import POOL_RMS, WIND_CLIP, Pool
from training.signals import RATE, Samples, from_db, log_uniform, rms

Spectrum = NDArray[np.complex64]

VOICES = {"readers": 0.40, "voices": 0.33, "learners": 0.11, "studio": 0.16}
SCENES = {
    "places": 0.10,
    "events": 0.17,
    "music": 0.22,
    "band": 0.18,
    "engines": 0.10,
    "knocks": 0.05,
    "calls": 0.08,
    "rooms": 0.03,
    "crowd": 0.07,
}
TARGETS = {"voice": 0.54, "both": 0.31, "scene": 0.12, "nothing": 0.03}
CALM_SHARE = 0.13
RECORDED_WIND_SHARE = 0.4


class Mixer:
    """Draws (noisy, target) pairs of `length` samples."""

    def __init__(self, pools: dict[str, Pool], microphones: Sequence[str], length: int) -> None:
        self.pools, self.microphones, self.length = pools, microphones, length
        self.hz = np.maximum(fft.rfftfreq(length, 1 / RATE), 1e-3).astype(np.float32)
        self.octaves = np.log2(np.maximum(self.hz, 15) / 15)
        self.audible = self._low_cut(80) * np.float32(np.sqrt(2) / length)
        self.rng = np.random.default_rng(0)

    def batch(self, seed: Sequence[int], size: int) -> tuple[Samples, Samples]:
        """Two arrays of (size, length) that depend on the seed alone."""
        self.rng = np.random.default_rng(seed)
        noisy, target = zip(*(self._example() for _ in range(size)), strict=True)
        return np.stack(noisy), np.stack(target)

    def _chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def _pick(self, shares: dict[str, float]) -> str:
        return str(self.rng.choice(list(shares), p=list(shares.values())))

    def _level(self, x: Samples) -> float:
        """RMS above 80 Hz, so that inaudible rumble does not count."""
        return float(np.linalg.norm(fft.rfft(x) * self.audible)) + 1e-10

    def _excerpt(self, name: str, length: int) -> Samples:
        pool = self.pools[name]
        for _ in range(5):
            start = self.rng.integers(len(pool) - length)
            x = np.asarray(pool[start : start + length], np.float32)
            if rms(x) > POOL_RMS / 6:
                break
        return x

    def _spectrum(self, name: str, speed: float) -> Spectrum:
        """The DFT of an excerpt played `speed` times as fast."""
        source = fft.rfft(self._excerpt(name, fft.next_fast_len(int(self.length * speed), real=True)))
        spectrum = np.zeros(len(self.hz), np.complex64)
        kept = min(len(source), len(spectrum))
        spectrum[:kept] = source[:kept]
        if kept < len(spectrum) and self._chance(0.7):  # mirror the top to fill the band that slowing empties
            image = source[: kept // 3 : -1][: len(spectrum) - kept]
            spectrum[kept : kept + len(image)] = image * 0.5
        return spectrum

    def _colour(self, deviation_db: float, tilt_db: float) -> Samples:
        """A random smooth frequency response. The tilt is per octave."""
        knots = self.rng.normal(0, deviation_db, 10) + self.rng.normal(0, tilt_db) * (np.arange(10) - 5)
        return np.exp(np.interp(self.octaves, np.arange(10), knots * np.log(10) / 20).astype(np.float32))

    def _low_cut(self, hz: float) -> Samples:
        return np.asarray(1 / (1 + np.minimum(hz / self.hz, 1e3) ** 4), np.float32)

    def _room(self, direct_db: float) -> Spectrum:
        """The frequency response of a direct path and a decaying tail."""
        tail = self.rng.standard_normal(RATE // 2, np.float32)
        tail *= np.exp(np.arange(len(tail), dtype=np.float32) * (-6.9 / RATE / self.rng.uniform(0.15, 0.7)))
        tail *= from_db(-direct_db) / np.linalg.norm(tail)
        tail[0] = 1
        return np.asarray(fft.rfft(tail, self.length))

    def _voice(self) -> Samples:
        speed = log_uniform(self.rng, 0.62, 1.3) if self._chance(0.25) else log_uniform(self.rng, 0.9, 1.1)
        spectrum = self._spectrum(self._pick(VOICES), speed) * self._colour(2.5, 0.7)
        if self._chance(0.12):
            spectrum *= self._room(self.rng.uniform(0, 18))
        if self._chance(0.75):
            spectrum *= self._low_cut(log_uniform(self.rng, 25, 70) if self._chance(0.85) else 150)
        return np.asarray(fft.irfft(spectrum, self.length))

    def _scene(self) -> Samples:
        name = self._pick(SCENES)
        if name == "crowd":
            talkers = sum(self._excerpt("voices", self.length) for _ in range(self.rng.integers(3, 12)))
            spectrum = fft.rfft(talkers) * self._room(self.rng.uniform(-10, 3))
        else:
            spectrum = self._spectrum(name, log_uniform(self.rng, 0.7, 1.5))
        spectrum *= self._colour(3.5, 1.2) * self._low_cut(log_uniform(self.rng, 20, 70))
        return np.asarray(fft.irfft(spectrum, self.length))

    def _target(self, kind: str) -> Samples:
        """At a level of 1, or silent."""
        if kind == "nothing":
            return np.zeros(self.length, np.float32)
        x = self._scene() if kind == "scene" else self._voice()
        x /= self._level(x)
        if kind == "both":
            scene = self._scene()
            x += scene * (from_db(self.rng.uniform(-22, 4)) / self._level(scene))
        elif self._chance(0.2):
            tone = self._excerpt("rooms", self.length)
            x += tone * (from_db(self.rng.uniform(-50, -20)) / rms(tone))
        return np.asarray(x / self._level(x))

    def _wind(self) -> Samples:
        if self._chance(RECORDED_WIND_SHARE):
            spectrum = self._spectrum(str(self.rng.choice(self.microphones)), log_uniform(self.rng, 0.65, 1.8))
            spectrum *= self._colour(3, 1)
            if self._chance(0.3):
                spectrum *= self._low_cut(log_uniform(self.rng, 15, 150))
            x = fft.irfft(spectrum, self.length)[:: self.rng.choice([-1, 1, 1])] * float(self.rng.choice([-1, 1]))
        else:
            pool = self.pools["wind"]
            start = self.rng.integers(len(pool) // WIND_CLIP) * WIND_CLIP + self.rng.integers(WIND_CLIP - self.length)
            x = np.asarray(pool[start : start + self.length], np.float32)
        if self._chance(0.15):  # blasts, with still air between them
            knots = np.clip(self.rng.normal(0.2, 1, self.rng.integers(3, 25)), 0, 1)
            knots[self.rng.integers(len(knots))] = 1
            x *= np.interp(np.linspace(0, len(knots) - 1, self.length), np.arange(len(knots)), knots) ** 2
        return np.asarray(x / self._level(x), np.float32)

    def _recorder(self, noisy: Samples, target: Samples, calm: bool) -> tuple[Samples, Samples]:
        """What a recorder does to the sum. Clipping is the wind's fault, and is to be undone."""
        if self._chance(0.08):  # automatic gain control ducks everything in the gusts
            span = int(log_uniform(self.rng, 0.03, 0.4) * RATE)
            power = ndimage.uniform_filter1d(noisy**2, span)
            gain = np.maximum(power / (np.quantile(power[::50], self.rng.uniform(0.3, 0.8)) + 1e-9), 1) ** -0.4
            noisy, target = noisy * gain, target * gain
        if self._chance(0.04 if calm else 0.16):
            ceiling = np.quantile(np.abs(noisy[::4]), 1 - log_uniform(self.rng, 0.002, 0.1)) + 1e-6
            noisy = np.clip(noisy, -ceiling, ceiling) if self._chance(0.7) else ceiling * np.tanh(noisy / ceiling)
            target = noisy if calm else target
        if self._chance(0.07):  # a low sample rate
            kept = self.hz < self.rng.choice([3900, 4000, 5500, 7000])
            noisy, target = fft.irfft(fft.rfft(np.stack([noisy, target])) * kept, self.length)
        if self._chance(0.04):
            offset = np.float32(self.rng.normal(0, 0.5))
            noisy, target = noisy + offset, target + (offset if calm else 0)
        return noisy.astype(np.float32), target.astype(np.float32)

    def _example(self) -> tuple[Samples, Samples]:
        calm = self._chance(CALM_SHARE)
        kind = str(self.rng.choice(["voice", "both", "scene"])) if calm else self._pick(TARGETS)
        target = self._target(kind)
        snr_db = self.rng.uniform(-14, 8) if self._chance(0.85) else self.rng.uniform(5, 22)
        noisy = target if calm else target + self._wind() * from_db(-snr_db)
        return self._recorder(noisy, target, calm)
