"""Writes what PyTorch makes of one clip with the shipped weights, for tests/net/network_test.cpp.

The file is three rows of 32-bit floats: the input, the live output and the output with look-ahead.
"""

import sys
from pathlib import Path

import numpy as np
import torch
from scipy import signal

from training import weights
from training.network import HOP, analyse, synthesise
from training.signals import RATE

FRAMES = 60  # more than the library takes at once


def clip() -> torch.Tensor:
    """A gliding buzz in gusty low-pass noise."""
    time = np.arange(FRAMES * HOP) / RATE
    buzz = signal.sawtooth(2 * np.pi * (120 * time + 30 * time**2)) * np.sin(7 * time) ** 2
    noise = signal.lfilter([0.05], [1, -1.8, 0.81], np.random.default_rng(0).standard_normal(len(time)))
    return torch.tensor(0.1 * buzz + 0.2 * noise * np.exp(np.sin(9 * time)), dtype=torch.float32)[None]


def main(weights_path: str, output_path: str) -> None:
    noisy = clip()
    with torch.no_grad():
        outputs = [noisy - synthesise(wind) for wind in weights.load(Path(weights_path))(analyse(noisy))]
    torch.cat([noisy, *outputs]).numpy().astype("<f4").tofile(output_path)


if __name__ == "__main__":
    main(*sys.argv[1:])
