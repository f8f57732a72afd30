"""Training examples, made on the fly. The target is everything except the wind."""

import io
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import soundfile as sf
from scipy import fft, ndimage

from training.corpus import Pool
from training.draws import Draws
from training.signals import RATE, Samples, from_db, log_uniform
from training.sounds import SCENES, Sounds
from training.winds import WINDS, Winds

CALM_SHARE, FIELD_SHARE = 0.2, 0.05
CONFUSING_IN_CALM = 0.5  # beside the other scenes' weights
IN_WIND = {"voice": 0.45, "both": 0.23, "scene": 0.30, "nothing": 0.02}
IN_CALM = {"voice": 0.16, "both": 0.12, "scene": 0.72}
PAIRS = {"one scene": 0.83, "unrelated": 0.11, "near copies": 0.06}


class Batch(NamedTuple):
    """Audio is (channels, samples). In a batch of pairs, the second half holds the partners of the first."""

    noisy: Samples
    wanted: Samples
    wind: Samples
    related: Samples  # for each channel: 1 if its partner hears the same scene


def _through_codec(x: Samples, subtype: str, compression: float) -> Samples:
    peak, coded = 1.5 * np.abs(x).max() + 1e-9, io.BytesIO()
    sf.write(coded, x.T / peak, RATE, subtype, format="OGG", compression_level=compression)
    coded.seek(0)
    return np.asarray(sf.read(coded, dtype="float32", always_2d=True)[0].T * peak, np.float32)


class Mixer:
    """Examples are (noisy, wanted, wind), each of (channels, samples)."""

    def __init__(self, pools: dict[str, Pool], length: int, seed: Sequence[int], held_out: bool = False) -> None:
        self.rng = np.random.default_rng(seed)
        self.draws, self.held_out = Draws(pools, length, self.rng), held_out
        self.scenes = {"held-out-sounds": 1.0} if held_out else SCENES
        self.calm_scenes = self.scenes if held_out else SCENES | {"confusing": CONFUSING_IN_CALM}
        self.winds = {"held-out-field": 1.0} if held_out and "held-out-field" in pools else WINDS

    def batch(self, examples: int, paired: bool) -> Batch:
        kinds = [self.draws.pick(PAIRS) if paired else "alone" for _ in range(examples)]
        noisy, wanted, wind = np.stack([self._example(kind) for kind in kinds], 2).reshape(3, -1, self.draws.length)
        return Batch(noisy, wanted, wind, np.tile([kind != "unrelated" for kind in kinds], 2).astype(np.float32))

    def _wanted(self, kind: str, channels: int, scenes: dict[str, float]) -> Samples:
        """At a level of 1, or silent."""
        sounds = Sounds(self.draws, channels, scenes)
        if kind == "nothing":
            return self.draws.samples(sounds.floor())
        spectrum = sounds.scene() if kind == "scene" else sounds.voice()
        if kind == "both" or (kind == "scene" and self.draws.chance(0.15)):
            spectrum += sounds.scene(behind_voice=kind == "both") * from_db(self.rng.uniform(-20, 4))
        elif self.draws.chance(0.35):
            spectrum += sounds.floor()
        return self.draws.samples(spectrum / np.float32(self.draws.level(spectrum)))

    def _from_the_field(self, channels: int) -> Samples:
        """A real windy recording, as the teacher split it."""
        name = "stereo-field" if channels == 2 or self.draws.chance(0.4) else "field"
        spectrum = self.draws.excerpt(self.draws.pools[name], log_uniform(self.rng, 0.8, 1.25))
        spectrum = (spectrum * self.draws.colour(2, 0.7)).reshape(2, -1, len(self.draws.hz))[:, :channels]
        wind, wanted = self.draws.samples(spectrum / np.float32(self.draws.level(spectrum[1])))
        return np.stack([wanted, wind])

    def _air(self, channels: int) -> Samples:
        """The wanted sound and the wind, before the recorder."""
        if "field" in self.draws.pools and not self.held_out and self.draws.chance(FIELD_SHARE):
            return self._from_the_field(channels)
        if self.draws.chance(CALM_SHARE):
            wanted = self._wanted(self.draws.pick(IN_CALM), channels, self.calm_scenes)
            return np.stack([wanted, np.zeros_like(wanted)])
        snr_db = self.rng.uniform(-13, 8) if self.draws.chance(0.8) else self.rng.uniform(5, 22)
        snr_db += 25 * self.draws.chance(0.02)  # too faint to be worth a change
        wind = Winds(self.draws, channels, self.winds).wind() * from_db(-snr_db)
        if channels == 2 and self.draws.chance(0.35):  # one microphone is in the lee
            wind[self.rng.integers(2)] *= from_db(self.rng.uniform(-25, -3)) * self.draws.chance(0.9)
        return np.stack([self._wanted(self.draws.pick(IN_WIND), channels, self.scenes), wind])

    def _recorded(self, air: Samples) -> Samples:
        """One recorder for the whole mixture. Clipping is the wind's fault, and is to be undone."""
        draws, calm = self.draws, not air[1].any()
        if draws.chance(0.4):
            response = draws.low_cut(log_uniform(self.rng, 25, 260), int(self.rng.choice([1, 2, 4, 4])))
            if draws.chance(0.15):  # a low sample rate
                response *= draws.hz < self.rng.choice([3900, 4000, 5500, 7000])
            air = draws.samples(fft.rfft(air) * response)
        if air.shape[1] == 2 and draws.chance(0.03):  # one microphone is wired the wrong way round
            air[:, 1] *= -1
        if draws.chance(0.08):  # automatic gain control ducks everything when it is loud
            power = ndimage.uniform_filter1d((air.sum(0) ** 2).mean(0), int(log_uniform(self.rng, 0.03, 0.4) * RATE))
            air *= np.maximum(power / (np.quantile(power[::50], self.rng.uniform(0.3, 0.8)) + 1e-9), 1) ** -0.4
        noisy = air.sum(0)
        if draws.chance(0.12):
            ceiling = np.quantile(np.abs(noisy[:, ::4]), 1 - log_uniform(self.rng, 0.002, 0.08)) + 1e-6
            noisy = np.clip(noisy, -ceiling, ceiling) if draws.chance(0.7) else ceiling * np.tanh(noisy / ceiling)
        if draws.chance(0.08):
            noisy = _through_codec(noisy, str(self.rng.choice(["OPUS", "VORBIS"])), self.rng.uniform(0.5, 0.9))
        return np.stack([noisy, noisy if calm else air[0], air[1]]).astype(np.float32)

    def _take(self, channels: int) -> Samples:
        take = self._recorded(self._air(channels))
        if self.draws.length > 4 * RATE and self.draws.chance(0.3):  # a cut to another place
            cut = int(self.draws.length * self.rng.uniform(0.3, 0.7))
            take[..., cut:] = self._recorded(self._air(channels))[..., cut:]
            take[..., slice(cut) if self.draws.chance(0.5) else slice(cut, None)] *= from_db(self.rng.uniform(-15, 0))
        if self.draws.chance(0.05):  # a stream that starts out of digital silence
            take[..., : int(self.draws.length * self.rng.uniform(0.05, 0.3))] = 0
        return take

    def _example(self, kind: str) -> Samples:
        if kind == "unrelated":
            return np.concatenate([self._take(1), self._take(1)], 1)
        if kind == "near copies":  # one microphone, panned or coded into two channels
            take = np.repeat(self._take(1), 2, 1)
            take[:, 1] *= from_db(self.rng.normal(0, 3) * self.draws.chance(0.6)) * self.rng.choice([1, 1, 1, -1])
            error = (take[0, 1] * self.rng.standard_normal(self.draws.length, np.float32)).cumsum()
            take[:2, 1] += (error - ndimage.uniform_filter1d(error, 9)) * from_db(self.rng.uniform(-70, -35))
            return take
        return self._take(1 if kind == "alone" else 2)
