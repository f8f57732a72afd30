"""The wind paper's two baselines against their equations, and the preset for recognisers."""

from pathlib import Path

import numpy as np
import pytest
import soundfile as sf
from scipy import signal
from tools import SPEECH, fails, leeward, snr


def cleaned(audio, *options):
    sf.write("in.wav", audio, 16000, "FLOAT")
    leeward("clean", "in.wav", "-o", "out.wav", "-f", *options)
    return sf.read("out.wav")[0]


def test_wiener_equals_its_equations():
    wanted = np.pad(sf.read(SPEECH)[0][:48000], (8000, 0))
    noisy = wanted + np.random.default_rng(0).normal(0, 0.01, len(wanted))
    noisy -= noisy.mean()  # the equations have no offset
    spectra = signal.stft(noisy, window="hamming", nperseg=320)[2].T
    power = abs(spectra) ** 2 * 1e8 / np.mean(abs(spectra) ** 2)
    log_noise, noises, filters = np.zeros(161), [], []
    for t, x in enumerate(power):
        rate = 1 / (t + 1) if t < 15 else 0.01 * (x[:81].sum() < 2 * np.exp(log_noise[:81]).sum())
        log_noise += rate * (np.log(1 + x) - log_noise)
        noises.append(np.exp(log_noise))
        ratio = np.clip(10 * np.log10(x[:81].sum() / noises[-1][:81].sum()), 0, 20)
        filters.append(np.maximum(1 - (3.125 - 1.875 * ratio / 20) * noises[-1] / x, 0.01) ** 2)
    slow = signal.lfilter([0.1], [1, -0.9], [*filters, filters[-1], filters[-1]], 0, 0.9 * filters[0][None])[0][2:]
    gains = slow * (filters + (1 - slow))
    gains[:, :81] = np.stack([gains[:, max(k - 6, 0) : min(k + 7, 81)].mean(1) for k in range(81)], 1)
    kept = np.sqrt(np.clip(gains, 0.001 * np.array(noises) / power, 1))
    expected = signal.istft((spectra * kept).T, window="hamming", nperseg=320)[1]
    got = cleaned(noisy, "--method", "wiener")
    assert snr(expected, got) > 50
    assert snr(wanted, got) > snr(wanted, noisy) + 1


@pytest.mark.parametrize("oracle", [["--oracle", "clean.wav"], ["--oracle", "labels.txt"], []])
def test_subtraction_silences_pauses_and_removes_a_steady_hum(oracle):
    time = np.arange(48000) / 16000
    wanted = 0.2 * np.sin(2 * np.pi * 1000 * time) * (abs(time - 1.5) < 0.5)
    sf.write("clean.wav", wanted, 16000)
    Path("labels.txt").write_text("1.0\t2.0\tspeech\r\n\\\t100.0\t4000.0\r\n")
    got = cleaned(wanted + 0.05 * np.sin(2 * np.pi * 500 * time), "--method", "subtract", *oracle)
    assert abs(got[:15000]).max() < 1e-5
    assert abs(got[37000:47000]).max() < 1e-5
    assert snr(wanted[17000:31000], got[17000:31000]) > (30 if oracle else 15)  # from 12 dB; a detector is late


def test_an_oracle_is_for_subtraction_only():
    assert "only the subtract method" in fails("clean", SPEECH, "-o", "out.wav", "--oracle", SPEECH, status=2)


def test_the_preset_for_recognisers_leaves_some_of_the_input(windy):
    noisy = signal.resample_poly(sf.read(windy)[0], 1, 3)
    listening, asr = cleaned(noisy), cleaned(noisy, "--for", "asr")
    left = (asr - listening) @ (noisy - listening) / np.sum((noisy - listening) ** 2)
    assert 0.01 < left < 0.5
    assert snr(asr, listening + left * (noisy - listening)) > 80
