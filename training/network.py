"""The network. src/net/ runs it in C++ from the saved tensors' names and shapes, and a test keeps the two equal.

Spectra are (real and imaginary, frames, batch, bins), and activations (frames, batch, bands, WIDTH).

In a batch of pairs, the second half holds the partners of the first. All that passes between partners is a
difference, which is zero for two copies of one channel. So those come out as the channel would alone.
"""

from itertools import pairwise
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

HOP = 320  # 20 ms at 16 kHz; the window is two hops, so bins are 25 Hz apart
BINS = 320
FILTERED_BINS = 64  # below 1.6 kHz, phase goes in and a complex filter comes out
EDGES = (0, 4, 8, 12, 16, 20, 24, 28, 34, 40, 48, 56, 64, 88, 128, 192, 320)
BANDS = len(EDGES) - 1
FILTERED_BANDS = tuple(pairwise(EDGES[: EDGES.index(FILTERED_BINS) + 1]))
CONTEXT = 2  # bins that a band sees beyond each edge
WIDTH = 64
SQUEEZED = 16
MIXER_WIDTH = 192
JUDGE_WIDTH = 64
BLOCKS = 2  # in each of the two stages
TAPS = 5
PAIR_FEATURES = 6
LEVEL_DECAY = 0.005  # of the log of the compressed level, per frame: 4.3 dB a second
FLOOR = 1e-6  # power, relative to the level
COHERENCE_DECAY, TRANSFER_DECAY = 0.85, 0.98  # per frame

WINDOW = torch.sin(torch.pi * (torch.arange(2 * HOP) + 0.5) / (2 * HOP))


class Estimate(NamedTuple):
    wind: Tensor  # spectra
    # Logits, (frames, batch, 3): that wind blows; its share of the power above 80 Hz; that the pair hears one scene.
    verdicts: Tensor


def analyse(audio: Tensor) -> Tensor:
    """(batch, a whole number of hops) to spectra. The first frame starts one hop early."""
    frames = F.pad(audio, (HOP, HOP)).unfold(1, 2 * HOP, HOP).transpose(0, 1)
    return torch.view_as_real(torch.fft.rfft(frames * WINDOW))[:, :, :BINS].movedim(-1, 0).contiguous()


def synthesise(spectra: Tensor) -> Tensor:
    frames: Tensor = torch.fft.irfft(torch.complex(*spectra), 2 * HOP) * WINDOW
    return (frames[:-1, :, HOP:] + frames[1:, :, :HOP]).transpose(0, 1).flatten(1)


def power(x: Tensor) -> Tensor:
    real, imaginary = x
    return real * real + imaginary * imaginary


def _times(x: Tensor, y: Tensor) -> Tensor:
    (a, b), (c, d) = x, y
    return torch.stack([a * c - b * d, a * d + b * c])


def _times_conjugate(x: Tensor, y: Tensor) -> Tensor:
    (a, b), (c, d) = x, y
    return torch.stack([a * c + b * d, b * c - a * d])


def _partner(x: Tensor) -> Tensor:
    """Of (..., batch, bins)."""
    return x.roll(x.shape[-2] // 2, -2)


def _running_sum(x: Tensor, decay: float) -> Tensor:
    """Over the frames of (..., frames, batch, bins)."""
    sums = x.clone()
    for before, now in pairwise(sums.unbind(-3)):
        now.add_(before, alpha=decay)
    return sums


def _shifted(x: Tensor, frames: int = 0, bins: int = 0) -> Tensor:
    """The filtered bins of x[t + frames, k + bins], less the turn that the bin's own frequency makes."""
    padded = F.pad(x[..., : FILTERED_BINS + 1], (1, 0, 0, 0, 2, 2))
    y = padded[:, 2 + frames : 2 + frames + x.shape[1], :, 1 + bins : 1 + bins + FILTERED_BINS]
    return y * (1 - 2 * (torch.arange(FILTERED_BINS) * frames % 2))


def _levelled(x: Tensor) -> tuple[Tensor, Tensor]:
    """The spectra with their level divided out, and its log. The level is a decaying peak of the mean of |X|^(1/2)."""
    ramp = LEVEL_DECAY * torch.arange(x.shape[1])[:, None]
    log_level = (torch.log(power(x).sqrt().sqrt().mean(-1) + 1e-7) + ramp).cummax(0).values - ramp
    return x * torch.exp(-2 * log_level)[..., None], log_level[..., None]


def features(x: Tensor) -> list[Tensor]:
    """Each band's inputs, from levelled spectra. None depends on the absolute phase or the future."""
    powers = power(x) + FLOOR
    loudness = torch.log(powers) * 0.25 + 0.5
    unit = x[..., : FILTERED_BINS + 1] * torch.rsqrt(powers[..., : FILTERED_BINS + 1])
    # Cosine and sine of the phase's advance since the last frame, and of its step to the next bin.
    here = _shifted(unit)
    phase = [*_times_conjugate(here, _shifted(unit, frames=-1)), *_times_conjugate(here, _shifted(unit, bins=1))]
    return [
        torch.cat([loudness[..., max(start - CONTEXT, 0) : end + CONTEXT], *(p[..., start:end] for p in phase)], -1)
        for start, end in pairwise(EDGES)
    ]


def pair_features(x: Tensor, log_level: Tensor) -> list[Tensor]:
    """How each filtered band differs from its partner's: in level, in phase, and in running coherence."""
    x = x[..., :FILTERED_BINS]
    powers = power(x) + FLOOR
    loudness = torch.log(powers) * 0.25 + log_level
    unit, compressed = x * torch.rsqrt(powers), x * torch.rsqrt(powers.sqrt())
    own = _running_sum(power(compressed), COHERENCE_DECAY) + 1e-4
    cross = _running_sum(_times_conjugate(compressed, _partner(compressed)), COHERENCE_DECAY)
    coherence = torch.stack([cross[0] + 1e-4, cross[1]]) * torch.rsqrt(own * _partner(own))
    differences = [
        (_partner(loudness) - loudness).clamp(-3, 3),
        power(unit - _partner(unit)) / 2,
        _times_conjugate(unit, _partner(unit))[1],
        1 - coherence[0],
        coherence[1],
        (1.0025 - power(coherence)).sqrt() - 0.05,
    ]
    return [torch.cat([d[..., start:end] for d in differences], -1) for start, end in FILTERED_BANDS]


def _norm(h: Tensor) -> Tensor:
    """PyTorch is seven times as fast with a scale and a shift as without."""
    return F.layer_norm(h, (WIDTH,), torch.ones(WIDTH), torch.zeros(WIDTH))


def _silent(layer: nn.Linear) -> nn.Linear:
    for parameter in layer.parameters():
        nn.init.zeros_(parameter)
    return layer


class AcrossBands(nn.Module):
    """A gated dense layer over a narrow summary of every band."""

    def __init__(self) -> None:
        super().__init__()
        self.squeeze = nn.Linear(WIDTH, SQUEEZED)
        self.mix_in = nn.Linear(BANDS * SQUEEZED, 2 * MIXER_WIDTH)
        self.mix_out = nn.Linear(MIXER_WIDTH, BANDS * SQUEEZED)
        self.expand = nn.Linear(SQUEEZED, WIDTH)

    def forward(self, h: Tensor) -> Tensor:
        gate, value = self.mix_in(self.squeeze(_norm(h)).flatten(2)).chunk(2, -1)
        return torch.add(h, self.expand(self.mix_out(F.silu(gate) * value).unflatten(2, (BANDS, SQUEEZED))))


class Block(nn.Module):
    """Across the pair, along time in an LSTM that the bands share, and then across the bands."""

    def __init__(self) -> None:
        super().__init__()
        self.exchange = _silent(nn.Linear(WIDTH, WIDTH, bias=False))
        self.lstm = nn.LSTM(WIDTH, WIDTH)
        self.across = AcrossBands()

    def forward(self, h: Tensor, paired: bool) -> Tensor:
        if paired:
            first, second = _norm(h).chunk(2, 1)
            change = self.exchange(second - first)
            h = h + torch.cat([change, -change], 1)
        mixed: Tensor = self.across(h + self.lstm(_norm(h).flatten(1, 2))[0].view_as(h))
        return mixed


class Scout(nn.Module):
    """A cheap first opinion on whether wind blows, so that files can skip both stages in calm air."""

    def __init__(self) -> None:
        super().__init__()
        self.squeeze = nn.Linear(WIDTH, SQUEEZED)
        self.hidden = nn.Linear(BANDS * SQUEEZED, WIDTH)
        self.lstms = nn.ModuleList(nn.LSTM(WIDTH, WIDTH) for _ in range(BLOCKS))
        self.verdicts = nn.Linear(WIDTH, 1)

    def forward(self, encoded: Tensor) -> Tensor:
        """Logits, (frames, batch)."""
        h: Tensor = F.silu(self.hidden(self.squeeze(_norm(encoded)).flatten(2)))
        for lstm in self.lstms:
            h = h + lstm(_norm(h))[0]
        presence: Tensor = self.verdicts(h)[..., 0]
        return presence.float()


class Judge(nn.Module):
    """From normalised activations to an estimate's verdicts."""

    def __init__(self) -> None:
        super().__init__()
        self.squeeze = nn.Linear(WIDTH, SQUEEZED)
        self.hidden = nn.Linear(BANDS * SQUEEZED, JUDGE_WIDTH)
        self.verdicts = nn.Linear(JUDGE_WIDTH, 3)

    def forward(self, normalised: Tensor) -> Tensor:
        verdicts: Tensor = self.verdicts(F.silu(self.hidden(self.squeeze(normalised).flatten(2))))
        return verdicts.float()


def _by_band(layers: nn.ModuleList, bands: tuple[Tensor, ...]) -> list[Tensor]:
    """For each band, (frames, batch, values for each bin, bins)."""
    widths = (end - start for start, end in pairwise(EDGES))
    return [
        layer(band).unflatten(-1, (-1, width)).float()
        for layer, band, width in zip(layers, bands, widths, strict=False)
    ]


def _transfer(cleaned: Tensor) -> Tensor:
    """From each partner to its channel, by least squares over the frames so far and three bins. Its prior is 1."""
    products = torch.cat([_times_conjugate(cleaned, _partner(cleaned)), power(_partner(cleaned))[None]])
    sums = F.pad(_running_sum(products, TRANSFER_DECAY), (1, 1))
    real, imaginary, energy = sums[..., :-2] + sums[..., 1:-1] + sums[..., 2:]
    prior = 0.01 * energy.mean(-1, keepdim=True) + 1e-20
    return torch.stack([real + prior, imaginary]) / (energy + prior)


class Stage(nn.Module):
    """Blocks, and a head that turns their activations into an estimate."""

    def __init__(self, backward: bool) -> None:
        super().__init__()
        self.backward = backward
        self.offsets = ((0, 0), (-1, 0), (1 if backward else -2, 0), (0, -1), (0, 1))
        self.blocks = nn.ModuleList(Block() for _ in range(BLOCKS))
        self.judge = Judge()
        self.hidden = nn.Linear(WIDTH, WIDTH)
        self.bands = nn.ModuleList(
            nn.Linear(WIDTH, (end - start) * (1 + 2 * TAPS * (end <= FILTERED_BINS))) for start, end in pairwise(EDGES)
        )
        self.pair_bands = nn.ModuleList(_silent(nn.Linear(WIDTH, 3 * (end - start))) for start, end in FILTERED_BANDS)
        with torch.no_grad():
            for parameter in self.bands.parameters():
                parameter *= 0.1

    def _in_own_order(self, x: Tensor, axis: int = 0) -> Tensor:
        return x.flip(axis) if self.backward else x

    def _borrowed(self, bands: tuple[Tensor, ...], cleaned: Tensor) -> Tensor:
        """What the partner's cleaned spectrum adds: as it is, and as its transfer predicts this channel."""
        aligned, real, imaginary = torch.cat(_by_band(self.pair_bands, bands), -1).unbind(2)
        transfer = self._in_own_order(_transfer(self._in_own_order(cleaned.detach(), 1)), 1)
        other = _partner(cleaned)
        return aligned * (_times(transfer, other) - cleaned) + _times(torch.stack([real, imaginary]), other - cleaned)

    def forward(self, h: Tensor, x: Tensor, paired: bool) -> tuple[Tensor, Estimate]:
        h = self._in_own_order(h)
        for block in self.blocks:
            h = block(h, paired)
        h = self._in_own_order(h)
        normalised = _norm(h)
        verdicts = self.judge(normalised)

        bands = (h + F.silu(self.hidden(normalised))).unbind(2)
        outputs = _by_band(self.bands, bands)
        logit, real, imaginary = torch.cat(outputs[: len(FILTERED_BANDS)], -1).split([1, TAPS, TAPS], 2)
        share, low = torch.sigmoid(logit.squeeze(2)), x[..., :FILTERED_BINS]
        taps = torch.stack([_shifted(x, *offset) for offset in self.offsets], 3)
        filtered = torch.stack(
            [(real * taps[0] - imaginary * taps[1]).sum(2), (real * taps[1] + imaginary * taps[0]).sum(2)]
        )
        # The filter fades out where the share is sure, so that calm audio and pure wind come out exact.
        low_wind = share * (low + 2 * (1 - share) * filtered)
        if paired:  # nothing at all is borrowed from another scene
            low_wind = low_wind - verdicts[..., 2:].detach().clamp(0, 1) * self._borrowed(bands, low - low_wind)
        high_wind = torch.sigmoid(torch.cat(outputs[len(FILTERED_BANDS) :], -1).squeeze(2)) * x[..., FILTERED_BINS:]
        return h, Estimate(torch.cat([low_wind, high_wind], -1), verdicts)


class Network(nn.Module):
    """A scout; a causal stage that gives the live estimate; and a stage that runs backwards over its result."""

    def __init__(self) -> None:
        super().__init__()
        self.encoders = nn.ModuleList(nn.Linear(band.shape[-1], WIDTH) for band in features(torch.zeros(2, 1, 1, BINS)))
        self.pair_encoders = nn.ModuleList(
            _silent(nn.Linear(PAIR_FEATURES * (end - start), WIDTH, bias=False)) for start, end in FILTERED_BANDS
        )
        self.entry = AcrossBands()
        self.scout = Scout()
        self.causal = Stage(backward=False)
        self.backward = Stage(backward=True)

    def _encoded(self, x: Tensor, paired: bool) -> Tensor:
        levelled, log_level = _levelled(x)
        bands = [encoder(band) for encoder, band in zip(self.encoders, features(levelled), strict=True)]
        if paired:
            for i, band in enumerate(pair_features(levelled, log_level)):
                bands[i] = bands[i] + self.pair_encoders[i](band)
        encoded: Tensor = self.entry(torch.stack(bands, 2))
        return encoded

    def listen(self, x: Tensor) -> Tensor:
        """The causal stage's presence in lone channels, as (frames, batch)."""
        presence: Tensor = self.causal(self._encoded(x, False), x, False)[1].verdicts[..., 0]
        return presence

    def forward(self, x: Tensor, paired: bool = False) -> tuple[Estimate, Estimate, Tensor]:
        """Without look-ahead; with it; and the scout's presence."""
        encoded = self._encoded(x, paired)
        h, live = self.causal(encoded, x, paired)
        return live, self.backward(h, x, paired)[1], self.scout(encoded.detach())
