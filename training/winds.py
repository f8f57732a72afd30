"""What must go: recorded and synthetic wind, at one microphone or at two."""

import numpy as np
from scipy import fft, ndimage

from training.corpus import WIND_CLIP, Pool
from training.draws import Draws, Spectrum
from training.signals import RATE, Samples, from_db, log_uniform

WINDS = {
    "iks": 0.13,
    "phone": 0.08,
    "zoom-h1": 0.12,
    "svanstrom": 0.1,
    "field": 0.09,
    "stereo-field": 0.08,
    "wind": 0.4,
}


class Winds:
    def __init__(self, draws: Draws, channels: int, winds: dict[str, float]) -> None:
        self.draws, self.rng, self.channels = draws, draws.rng, channels
        self.winds = {name: share for name, share in winds.items() if name in draws.pools}

    def _microphone(self, name: str) -> Pool:
        pool = self.draws.pools[name]
        if name == "wind":  # each clip has a microphone of its own
            start = self.rng.integers(pool.shape[1] // WIND_CLIP) * WIND_CLIP
            return pool[:, start : start + WIND_CLIP]
        return pool[: len(pool) // 2] if name.endswith("field") else pool

    def _beside(self, first: Spectrum, second: Spectrum) -> Spectrum:
        """Two stretches of one microphone's wind as neighbours: they share the gusts, and some of the lowest eddies."""
        x = self.draws.samples(np.concatenate([first, second]))
        powers = ndimage.uniform_filter1d(x**2, int(log_uniform(self.rng, 0.08, 0.6) * RATE))
        powers = np.maximum(powers, 0) + 1e-3 * powers.mean(1, keepdims=True) + 1e-20
        second = fft.rfft(x[1] * (powers[0] / powers[1]) ** self.rng.uniform(0.15, 0.5))[None]
        second *= self.draws.colour(1.5, 0.3) * (self.draws.level(first) / self.draws.level(second))
        shared = self.rng.uniform(0, 0.95) * self.draws.chance(0.5)
        coherence = shared * (1 - self.draws.low_cut(log_uniform(self.rng, 40, 400), 2))
        return np.concatenate([first, coherence * first + np.sqrt(1 - coherence**2) * second])

    def _housing(self) -> Spectrum:
        """Another microphone's finer response: ripples a third of an octave wide, and a phase that wanders."""
        octaves = self.draws.octaves
        ripples = np.interp(3 * octaves, np.arange(28), self.rng.normal(0, self.rng.uniform(0.1, 0.45), 28))
        phase = np.interp(octaves, np.arange(10), -np.cumsum(self.rng.uniform(0, 1.5, 10))).astype(np.float32)
        return np.asarray(np.exp(ripples.astype(np.float32)) * (np.cos(phase) + 1j * np.sin(phase)), np.complex64)

    def _source(self) -> Spectrum:
        name = self.draws.pick(self.winds)
        pool, speed = self._microphone(name), 1 if name == "wind" else log_uniform(self.rng, 0.6, 1.8)
        spectrum = self.rng.permutation(self.draws.excerpt(pool, speed))[: self.channels]
        if len(spectrum) < self.channels:
            spectrum = self._beside(spectrum, self.draws.excerpt(pool, speed))
        if name != "wind":
            spectrum *= self.draws.colour(3.5, 1.3) * float(self.rng.choice([-1, 1]))
        if self.draws.chance(0.4):
            spectrum *= self._housing()
        return spectrum / np.float32(self.draws.level(spectrum))

    def _swelling(self, spectrum: Spectrum) -> Spectrum:
        """As a large windscreen leaves it: an even roar, whose upper part rises most in a gust."""
        draws = self.draws
        turns = 2 * np.pi * self.rng.random(len(draws.hz), np.float32)
        even = spectrum * (np.cos(turns) + 1j * np.sin(turns))
        upper = draws.low_cut(log_uniform(self.rng, 100, 400), 2)
        speed = np.exp(draws.curve(self.rng.normal(0, 1, 2 + int(draws.length / RATE * log_uniform(self.rng, 1, 5)))))
        low, high = draws.samples(even * (1 - upper)), draws.samples(even * upper)
        swell = self.rng.uniform(0.3, 0.8)
        return np.asarray(fft.rfft(low * speed ** (swell * self.rng.uniform(0.2, 0.7)) + high * speed**swell))

    def wind(self) -> Samples:
        """At a level of about 1."""
        spectrum = self._source()
        if self.draws.chance(0.1):
            spectrum += self._source() * from_db(self.rng.uniform(-10, 0))
        if self.draws.chance(0.08):
            spectrum = self._swelling(spectrum)
        if self.draws.chance(0.15):  # foam or fur takes the top off
            spectrum *= 1 - self.draws.low_cut(log_uniform(self.rng, 150, 2000), int(self.rng.choice([2, 4, 8])))
        if self.draws.chance(0.25):
            spectrum *= self.draws.low_cut(log_uniform(self.rng, 15, 150), int(self.rng.choice([2, 4])))
        x = self.draws.samples(spectrum)
        seconds = self.draws.length / RATE
        if self.draws.chance(0.15):  # blasts, with still air between them
            knots = np.clip(self.rng.normal(0.2, 1, 2 + int(seconds * log_uniform(self.rng, 0.5, 6))), 0, 1)
            knots[self.rng.integers(len(knots))] = 1
            x *= self.draws.curve(knots) ** 2
        elif self.draws.chance(0.2):  # rougher buffeting
            x *= np.exp(self.draws.curve(self.rng.normal(0, 0.5, int(seconds * log_uniform(self.rng, 3, 20)))))
        elif self.draws.chance(0.2):  # a windscreen evens the gusts out
            powers = ndimage.uniform_filter1d(x**2, int(log_uniform(self.rng, 0.1, 0.5) * RATE))
            x *= (np.maximum(powers, 0) / (powers.mean() + 1e-20) + 1e-2) ** -self.rng.uniform(0.1, 0.4)
        return x / np.float32(self.draws.level(fft.rfft(x)))
