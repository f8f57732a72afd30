"""The C++ network against the PyTorch one that trained it, on input that is new to both."""

import sys

import leeward
import numpy as np
import pytest
import soundfile as sf
import torch
from tools import ROOT, ROUNDING_DB, SPEECH, snr

sys.path.append(str(ROOT))
from training import network, weights  # noqa: E402


@pytest.mark.parametrize("channels", [1, 2])
def test_cpp_equals_pytorch(channels):
    voice = sf.read(SPEECH, dtype="float32")[0][: 130 * network.HOP]
    voice -= voice.mean()  # only C++ looks for an offset
    scene = np.stack([voice, 0.7 * np.roll(voice, 3)][:channels], 1)
    # Hiss that the network leaves keeps the floor, which only C++ has, out of the comparison.
    scene = scene + np.random.default_rng(0).normal(0, 0.002, scene.shape).astype(np.float32)
    noisy = leeward.mix(scene, 16000, noise="wind", snr=0, seed=6)
    with torch.no_grad():
        estimates = weights.load(ROOT / "models/net.weights")(network.analyse(torch.tensor(noisy.T)), channels == 2)
    for live, estimate in zip((True, False), estimates[:2], strict=True):
        wanted = noisy - network.synthesise(estimate.wind).numpy().T
        assert snr(wanted, noisy) < 6, "there should be wind to remove"
        assert snr(wanted, leeward.clean(noisy, 16000, live=live, sensitivity=1)) > ROUNDING_DB
