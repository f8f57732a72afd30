"""What training minimises. Every term is in decibels or scaled to weigh like them."""

import torch
import torch.nn.functional as F
from torch import Tensor

from training.network import BINS, HOP, Estimate, power, synthesise
from training.signals import RATE

WAVEFORM_WEIGHT, MAGNITUDE_WEIGHT, ENVELOPE_WEIGHT, BALANCE_WEIGHT = 0.66, 0.34, 10.0, 1.0
PRESENCE_WEIGHT, SHARE_WEIGHT, RELATED_WEIGHT = 3.5, 0.5, 0.7
# The gate keeps calm audio exact. Were the estimate held to that too, it would leave any wind that it doubts.
CALM_WEIGHT, CALM_FLOOR = 0.45, 15
REMOVAL_SURCHARGE = 0.15  # on a magnitude that falls short: removed sound is worse than leftover wind
SEGMENT_FRAMES = 19  # 380 ms
AUDIBLE_BIN, BALANCED_BINS = 3, 40  # 80 Hz, 1 kHz

_HZ = torch.arange(BINS)[:, None] * RATE / (2 * HOP)
_CENTRES = 150 * 2 ** (torch.arange(15) / 3)
THIRD_OCTAVES = (torch.log2(_HZ / _CENTRES).abs() < 1 / 6).float()


def _db(x: Tensor) -> Tensor:
    return 10 * torch.log10(x + 1e-10)


def _compressed(powers: Tensor) -> Tensor:
    """|X|^0.3"""
    return torch.exp(0.15 * torch.log(powers + 1e-6))


def _envelopes(powers: Tensor) -> Tensor:
    """Third-octave envelopes in short segments, normalised along time and then along frequency."""
    x = (powers @ THIRD_OCTAVES + 1e-6).sqrt().unfold(0, SEGMENT_FRAMES, 6)
    for axis in (3, 2):
        x = x - x.mean(axis, keepdim=True)
        x = x * torch.rsqrt(x.square().sum(axis, keepdim=True) + 1e-6)
    return x


def _low_energies(powers: Tensor) -> Tensor:
    """In stretches of 0.1 s."""
    return powers[..., :BALANCED_BINS].sum(2).unfold(0, 5, 5).sum(2)


def _mean_around(energies: Tensor, before: int, after: int) -> Tensor:
    return F.pad(energies, (0, 0, before, after)).unfold(0, before + after + 1, 1).mean(-1)


class Objective:
    """Scores estimates for one batch of spectra, whose wanted sound is near unit level.

    `wind` is the wind alone, without the distortion that the recorder adds. `related` says of each
    channel whether its partner hears the same scene, and is None for lone channels.
    """

    def __init__(self, noisy: Tensor, wanted: Tensor, wind: Tensor, related: Tensor | None) -> None:
        self.noisy, self.unwanted, self.related = noisy, noisy - wanted, related
        wanted_power, unwanted_power, wind_power = power(wanted), power(self.unwanted), power(wind)
        self.magnitude, self.envelopes = _compressed(wanted_power), _envelopes(wanted_power)
        self.low_energies = _low_energies(wanted_power)
        unwanted_energy = unwanted_power.sum((0, 2)) / HOP
        frame_energy = wanted_power.sum(2) / HOP
        is_windy = unwanted_energy > 1e-3 * frame_energy.sum(0)
        self.weight, slack = torch.where(is_windy, 1.0, CALM_WEIGHT), torch.where(is_windy, 1.0, CALM_FLOOR)
        # Errors stop counting 40 dB below the wanted sound, or below the wind; in calm air, 28 dB.
        self.waveform_floor = 1e-4 * slack * (frame_energy.sum(0) + unwanted_energy)
        self.magnitude_floor = (5e-4 * self.magnitude**2 + 4e-3 * _compressed(unwanted_power) ** 2).sum(
            (0, 2)
        ) * slack.sqrt()
        # Envelopes count where the wanted sound is within 30 dB of its loudest.
        self.active = (frame_energy > 1e-3 * frame_energy.amax(0) + 1e-4).float().unfold(0, SEGMENT_FRAMES, 6)

        # Wind blows if it came within 20 dB of the sound over the last 0.3 s. The air is calm if it stays 27 dB
        # below, 0.2 s ahead too. Between those there is no right answer. A pause counts as only 7 dB below the mean.
        wind_energy, sound = wind_power[..., 1:].sum(2) / HOP, _mean_around(frame_energy, 15, 2) + 0.2 * HOP
        self.blows = (_mean_around(wind_energy, 15, 0) > 1e-2 * sound).float()
        self.is_known = torch.maximum(self.blows, (_mean_around(wind_energy, 15, 10) < 2e-3 * sound).float())
        audible_wind, audible_rest = (p[..., AUDIBLE_BIN:].sum(2) for p in (wind_power, wanted_power))
        self.share_logit = torch.log((audible_wind + 1e-6) / (audible_rest + 1e-6)).clamp(-7, 7)

    def _imbalance(self, cleaned: Tensor) -> Tensor:
        """How far a pair's sound has moved to one side, in dB, while it is within 20 dB of its loudest."""
        both = self.low_energies + self.low_energies.roll(self.low_energies.shape[1] // 2, 1)
        floor, active = 1e-2 * both + self.waveform_floor, (both > 1e-2 * both.amax(0)).float()
        first, second = (_db(_low_energies(cleaned) + floor) - _db(self.low_energies + floor)).chunk(2, 1)
        return ((first - second).abs().repeat(1, 2) * active).sum(0) / (active.sum(0) + 1)

    def _cleaning(self, wind: Tensor) -> Tensor:
        cleaned = power(self.noisy - wind)
        waveform = _db(synthesise(wind - self.unwanted).square().sum(1) + self.waveform_floor)
        excess = F.leaky_relu(_compressed(cleaned) - self.magnitude, 1 + REMOVAL_SURCHARGE)
        magnitude = _db(excess.square().sum((0, 2)) + self.magnitude_floor)
        correlation = ((_envelopes(cleaned) * self.envelopes).sum(2) * self.active).sum((0, 2))
        envelope = -correlation / (self.active.sum((0, 2)) + 1)
        total = WAVEFORM_WEIGHT * waveform + MAGNITUDE_WEIGHT * magnitude + ENVELOPE_WEIGHT * envelope
        if self.related is not None:
            total = total + BALANCE_WEIGHT * self.related * self._imbalance(cleaned)
        return (self.weight * total).mean()

    def presence(self, logits: Tensor) -> Tensor:
        return F.binary_cross_entropy_with_logits(logits, self.blows, self.is_known)

    def _judging(self, verdicts: Tensor) -> Tensor:
        presence, share, related = verdicts.unbind(2)
        total = PRESENCE_WEIGHT * self.presence(presence)
        total = total + SHARE_WEIGHT * (self.blows * F.smooth_l1_loss(share, self.share_logit, reduction="none")).mean()
        if self.related is None:
            return total
        return total + RELATED_WEIGHT * F.binary_cross_entropy_with_logits(related, self.related.expand_as(related))

    def __call__(self, estimate: Estimate) -> Tensor:
        """The cost of the cleaning, and that of the verdicts."""
        return torch.stack([self._cleaning(estimate.wind), self._judging(estimate.verdicts)])
