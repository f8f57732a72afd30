"""What training minimises. Every term is in decibels or scaled to weigh like them."""

import torch
from torch import Tensor

from training.network import BINS, HOP, power, synthesise
from training.signals import RATE

WAVEFORM_WEIGHT, MAGNITUDE_WEIGHT, ENVELOPE_WEIGHT = 0.66, 0.34, 10.0
CALM_WEIGHT = 0.3  # a calm example has 50 dB to gain, and would otherwise outweigh the rest
SEGMENT_FRAMES = 19  # 380 ms

_HZ = torch.arange(BINS)[:, None] * RATE / (2 * HOP)
_CENTRES = 150 * 2 ** (torch.arange(15) / 3)
THIRD_OCTAVES = (torch.log2(_HZ / _CENTRES).abs() < 1 / 6).float()


def _db(x: Tensor) -> Tensor:
    return 10 * torch.log10(x + 1e-10)


def _compressed(spectra: Tensor) -> Tensor:
    """|X|^0.3"""
    return torch.exp(0.15 * torch.log(power(spectra) + 1e-6))


def _envelopes(spectra: Tensor) -> Tensor:
    """Third-octave envelopes in short segments, normalised along time and then along frequency."""
    x = (power(spectra) @ THIRD_OCTAVES + 1e-6).sqrt().unfold(0, SEGMENT_FRAMES, 4)
    for axis in (3, 2):
        x = x - x.mean(axis, keepdim=True)
        x = x * torch.rsqrt(x.square().sum(axis, keepdim=True) + 1e-6)
    return x


class Objective:
    """Scores estimates of the wind in one batch of spectra, whose wanted sound is near unit level."""

    def __init__(self, noisy: Tensor, wanted: Tensor) -> None:
        self.noisy, self.wind = noisy, noisy - wanted
        self.magnitude, self.envelopes = _compressed(wanted), _envelopes(wanted)
        wind_energy = power(self.wind).sum((0, 2)) / HOP
        frame_energy = power(wanted).sum(2) / HOP
        self.weight = torch.where(wind_energy > 0, 1.0, CALM_WEIGHT)
        # Errors stop counting 55 dB below the wanted sound, or 45 dB below the wind.
        self.waveform_floor = 3e-6 * frame_energy.sum(0) + 3e-5 * wind_energy
        self.magnitude_floor = (1e-4 * self.magnitude**2 + 4e-3 * _compressed(self.wind) ** 2).sum((0, 2))
        # Envelopes count where the wanted sound is within 30 dB of its loudest.
        self.active = (frame_energy > 1e-3 * frame_energy.amax(0) + 1e-4).float().unfold(0, SEGMENT_FRAMES, 4)

    def __call__(self, wind: Tensor) -> Tensor:
        cleaned = self.noisy - wind
        waveform = _db(synthesise(wind - self.wind).square().sum(1) + self.waveform_floor)
        magnitude = _db((_compressed(cleaned) - self.magnitude).square().sum((0, 2)) + self.magnitude_floor)
        correlation = ((_envelopes(cleaned) * self.envelopes).sum(2) * self.active).sum((0, 2))
        envelope = -correlation / (self.active.sum((0, 2)) + 1)
        total = WAVEFORM_WEIGHT * waveform + MAGNITUDE_WEIGHT * magnitude + ENVELOPE_WEIGHT * envelope
        return (self.weight * total).mean()
