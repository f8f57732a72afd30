"""What must survive: voices and scenes, at one microphone or at two. Each is a DFT at a level of 1."""

import numpy as np
from scipy import fft

from training.corpus import RESPONSE
from training.draws import Draws, Spectrum
from training.signals import RATE, from_db, log_uniform, rms

VOICES = {"readers": 0.42, "voices": 0.36, "learners": 0.08, "studio": 0.14}
SCENES = {
    "sounds": 0.39,
    "restless": 0.14,
    "confusing": 0.13,
    "stereo-sounds": 0.06,
    "places": 0.04,
    "music": 0.08,
    "low-notes": 0.05,
    "band": 0.03,
    "engines": 0.06,
    "knocks": 0.01,
    "booms": 0.025,
    "calls": 0.01,
    "crowd": 0.02,
    "hum": 0.01,
}
SPEED_OF_SOUND = 343


class Sounds:
    def __init__(self, draws: Draws, channels: int, scenes: dict[str, float]) -> None:
        self.draws, self.rng, self.channels = draws, draws.rng, channels
        self.scenes = scenes | {"stereo-sounds": 0.35} if channels == 2 else scenes
        self.spacing = log_uniform(self.rng, 0.015, 0.25) / SPEED_OF_SOUND  # seconds between the microphones

    def _diffuse(self, independent: Spectrum) -> Spectrum:
        """Gives two signals the coherence of sound that comes from all around."""
        coherence = np.sinc(2 * self.draws.hz * self.spacing)
        first, second = independent
        return np.stack([first, coherence * first + np.sqrt(1 - np.minimum(coherence**2, 1)) * second])

    def _room(self, direct_db: float) -> Spectrum:
        """A direct path from some angle, and a decaying tail."""
        tails = self.rng.standard_normal((self.channels, RATE // 2), np.float32)
        tails *= np.exp(np.arange(RATE // 2, dtype=np.float32) * (-6.9 / RATE / self.rng.uniform(0.15, 0.7)))
        tails *= from_db(-direct_db) / np.linalg.norm(tails[0])
        response = fft.rfft(tails, self.draws.length)
        if self.channels == 2:
            response = self._diffuse(response)
            delay = self.spacing * self.rng.uniform(-1, 1) * self.draws.chance(0.85)
            gain = from_db(self.rng.normal(0, 2.5 if self.draws.chance(0.85) else 8))
            phase = np.float32(2 * np.pi * delay) * self.draws.hz
            response[1] += gain * (np.cos(phase) - 1j * np.sin(phase))
        response[0] += 1
        return np.asarray(response, np.complex64)

    def _real_room(self) -> Spectrum:
        pool = self.draws.pools["responses"]
        start = self.rng.integers(pool.shape[1] // RESPONSE) * RESPONSE
        response = pool[:, start : start + RESPONSE].astype(np.float32)
        nearer = np.exp(np.arange(RESPONSE, dtype=np.float32) / (-RATE * log_uniform(self.rng, 0.01, 0.3)))
        return np.asarray(fft.rfft(self.rng.permutation(response)[: self.channels] * nearer, self.draws.length))

    def _placed(self, source: Spectrum) -> Spectrum:
        """A source of one channel, as the microphones hear it."""
        if self.draws.chance(0.15 if self.channels == 2 else 0.04):
            return source * self._real_room()
        if self.channels == 2 or self.draws.chance(0.08):
            return source * self._room(self.rng.uniform(3, 30))
        return source

    def _finished(self, spectrum: Spectrum, colour: tuple[float, float]) -> Spectrum:
        if self.draws.chance(0.8):
            spectrum = spectrum * self.draws.colour(*colour)
        if self.draws.chance(0.55):
            spectrum = spectrum * self.draws.low_cut(log_uniform(self.rng, 20, 60), 8)
        return spectrum / np.float32(self.draws.level(spectrum))

    def voice(self) -> Spectrum:
        speed = log_uniform(self.rng, 0.62, 1.3) if self.draws.chance(0.2) else log_uniform(self.rng, 0.9, 1.1)
        source = self.draws.excerpt(self.draws.pools[self.draws.pick(VOICES)], speed)
        return self._finished(self._placed(source), (2.5, 0.7))

    def _hum(self) -> Spectrum:
        """A lone low tone, or a few of its harmonics."""
        phase = 2 * np.pi * log_uniform(self.rng, 25, 200) / RATE * np.arange(self.draws.length)
        tone = sum(np.sin(i * phase) * self.rng.random() ** (i - 1) for i in range(1, self.rng.choice([2, 2, 5])))
        return np.asarray(fft.rfft(tone)[None], np.complex64)

    def scene(self, behind_voice: bool = False) -> Spectrum:
        scenes = self.scenes | {"confusing": 0.02} if behind_voice and "confusing" in self.scenes else self.scenes
        name, speed = self.draws.pick(scenes), log_uniform(self.rng, 0.45 if self.draws.chance(0.25) else 0.7, 1.4)
        if name == "hum":
            return self._finished(self._hum() * np.ones((self.channels, 1), np.float32), (0, 0))
        if name == "crowd":
            talkers = [self.draws.excerpt(self.draws.pools["voices"], 1) for _ in range(self.rng.choice([3, 5, 8, 16]))]
            return self._finished(np.sum(talkers, 0) * self._room(self.rng.uniform(-10, 3)), (3, 1))
        pool = self.draws.pools[name]
        if len(pool) == 2:
            return self._finished(self.rng.permutation(self.draws.excerpt(pool, speed))[: self.channels], (3, 1))
        spectrum = self.draws.excerpt(pool, speed)
        if self.channels == 2 and self.draws.chance(0.3):  # far away, or all around
            return self._finished(spectrum * self._room(self.rng.uniform(-15, 3)), (3, 1))
        return self._finished(self._placed(spectrum), (3, 1))

    def floor(self) -> Spectrum:
        """The steady noise of the place and the microphones, 25 to 60 dB down."""
        tones = np.concatenate([self.draws.excerpt(self.draws.pools["rooms"], 1) for _ in range(self.channels)])
        if self.draws.chance(0.3):  # the building or the traffic outside rumbles
            tones *= 1 - self.draws.low_cut(log_uniform(self.rng, 25, 150), 2)
        # By its whole level: a loud, steady rumble under a voice is wind through a windscreen.
        return tones * np.float32(from_db(self.rng.uniform(-60, -25)) / rms(self.draws.samples(tones)))
