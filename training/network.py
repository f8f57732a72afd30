"""The network. src/net/ holds its twin in C++, and a test keeps the two equal.

Spectra are (real and imaginary, frames, batch, bins), and activations (frames, batch, bands, WIDTH).
"""

from itertools import pairwise

import torch
import torch.nn.functional as F
from torch import Tensor, nn

HOP = 320  # 20 ms at 16 kHz; the window is two hops, so bins are 25 Hz apart
BINS = 320
FILTERED_BINS = 64  # below 1.6 kHz, phase goes in and a complex filter comes out
EDGES = (0, 4, 8, 12, 16, 20, 24, 28, 34, 40, 48, 56, 64, 88, 128, 192, 320)
BANDS = len(EDGES) - 1
CONTEXT = 2  # bins that a band sees beyond each edge
WIDTH = 64
SQUEEZED = 16
MIXER_WIDTH = 192
BLOCKS = 2  # in each of the two stages
TAPS = 5
LEVEL_DECAY = 0.005  # of the log of the compressed level, per frame: 4.3 dB a second
FLOOR = 1e-6  # power, relative to the level

WINDOW = torch.sin(torch.pi * (torch.arange(2 * HOP) + 0.5) / (2 * HOP))


def analyse(audio: Tensor) -> Tensor:
    """(batch, a whole number of hops) to spectra. The first frame starts one hop early."""
    frames = F.pad(audio, (HOP, HOP)).unfold(1, 2 * HOP, HOP).transpose(0, 1)
    return torch.view_as_real(torch.fft.rfft(frames * WINDOW))[:, :, :BINS].movedim(-1, 0).contiguous()


def synthesise(spectra: Tensor) -> Tensor:
    frames: Tensor = torch.fft.irfft(torch.complex(*spectra), 2 * HOP) * WINDOW
    return (frames[:-1, :, HOP:] + frames[1:, :, :HOP]).transpose(0, 1).flatten(1)


def power(x: Tensor) -> Tensor:
    return x[0] ** 2 + x[1] ** 2


def _shifted(x: Tensor, frames: int = 0, bins: int = 0) -> Tensor:
    """The filtered bins of x[t + frames, k + bins], less the turn that the bin's own frequency makes."""
    padded = F.pad(x[..., : FILTERED_BINS + 1], (1, 0, 0, 0, 2, 2))
    y = padded[:, 2 + frames : 2 + frames + x.shape[1], :, 1 + bins : 1 + bins + FILTERED_BINS]
    return y * (1 - 2 * (torch.arange(FILTERED_BINS) * frames % 2))


def features(x: Tensor) -> list[Tensor]:
    """Each band's inputs. None depends on the input's level, its absolute phase or its future."""
    # The level is a decaying peak of the mean of |X|^(1/2).
    ramp = LEVEL_DECAY * torch.arange(x.shape[1])[:, None]
    log_level = (torch.log(power(x).sqrt().sqrt().mean(-1) + 1e-7) + ramp).cummax(0).values - ramp
    x = x * torch.exp(-2 * log_level)[..., None]
    loudness = torch.log(power(x) + FLOOR) * 0.25 + 0.5
    unit = x * torch.rsqrt(power(x) + FLOOR)
    # Cosine and sine of the phase's advance since the last frame, and of its step to the next bin.
    here, phase = _shifted(unit), []
    for there in (_shifted(unit, frames=-1), _shifted(unit, bins=1)):
        phase += [here[0] * there[0] + here[1] * there[1], here[1] * there[0] - here[0] * there[1]]
    return [
        torch.cat([loudness[..., max(start - CONTEXT, 0) : end + CONTEXT], *(p[..., start:end] for p in phase)], -1)
        for start, end in pairwise(EDGES)
    ]


def _norm(h: Tensor) -> Tensor:
    return F.layer_norm(h, h.shape[-1:])


class AlongTime(nn.Module):
    """An LSTM that the bands share."""

    def __init__(self) -> None:
        super().__init__()
        self.lstm = nn.LSTM(WIDTH, WIDTH)

    def forward(self, h: Tensor) -> Tensor:
        return torch.add(h, self.lstm(_norm(h).flatten(1, 2))[0].view_as(h))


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


def _stage() -> nn.Sequential:
    return nn.Sequential(*(layer() for _ in range(BLOCKS) for layer in (AlongTime, AcrossBands)))


class Head(nn.Module):
    """From activations to the wind's spectrum."""

    def __init__(self, neighbour: int) -> None:
        super().__init__()
        self.offsets = ((0, 0), (-1, 0), (neighbour, 0), (0, -1), (0, 1))
        self.hidden = nn.Linear(WIDTH, WIDTH)
        self.bands = nn.ModuleList(
            nn.Linear(WIDTH, (end - start) * (1 + 2 * TAPS * (end <= FILTERED_BINS))) for start, end in pairwise(EDGES)
        )
        with torch.no_grad():
            for parameter in self.bands.parameters():
                parameter *= 0.1

    def forward(self, h: Tensor, x: Tensor) -> Tensor:
        h = h + F.silu(self.hidden(_norm(h)))
        bands = zip(self.bands, h.unbind(2), pairwise(EDGES), strict=True)
        outputs = [layer(band).unflatten(-1, (-1, end - start)) for layer, band, (start, end) in bands]
        low = torch.cat(outputs[: EDGES.index(FILTERED_BINS)], -1).float()
        high = torch.cat(outputs[EDGES.index(FILTERED_BINS) :], -1).float()
        logit, real, imaginary = low.split([1, TAPS, TAPS], 2)
        share = torch.sigmoid(logit[:, :, 0])
        taps = torch.stack([_shifted(x, *offset) for offset in self.offsets], 3)
        filtered = torch.stack([real * taps[0] - imaginary * taps[1], real * taps[1] + imaginary * taps[0]]).sum(3)
        # The filter fades out where the share is sure, so that calm audio and pure wind come out exact.
        low_wind = share * (x[..., :FILTERED_BINS] + 2 * (1 - share) * filtered)
        return torch.cat([low_wind, torch.sigmoid(high[:, :, 0]) * x[..., FILTERED_BINS:]], -1)


class Network(nn.Module):
    """A causal stage that gives the live estimate, then a stage that runs backwards over its result."""

    def __init__(self) -> None:
        super().__init__()
        inputs = features(torch.zeros(2, 1, 1, BINS))
        self.encoders = nn.ModuleList(nn.Linear(band.shape[-1], WIDTH) for band in inputs)
        self.entry = AcrossBands()
        self.causal = _stage()
        self.live_head = Head(neighbour=-2)
        self.backward = _stage()
        self.file_head = Head(neighbour=1)

    def forward(self, x: Tensor) -> tuple[Tensor, Tensor]:
        """The wind in `x`: without look-ahead, and with it."""
        bands = zip(self.encoders, features(x), strict=True)
        h = self.causal(self.entry(torch.stack([encoder(band) for encoder, band in bands], 2)))
        return self.live_head(h, x), self.file_head(self.backward(h.flip(0)).flip(0), x)
