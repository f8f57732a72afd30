"""Against the reference data and the NumPy baseline."""

import sys

import numpy as np
import pytest
import soundfile as sf
from scipy import signal
from tools import SHARED, leeward, needs_shared, run, score, snr

pytestmark = needs_shared
DATA = SHARED / "data"


def at_16k(path):
    audio, rate = sf.read(path, always_2d=True)
    return signal.resample_poly(audio[:, 0], 16000, rate)


def above_80(x, rate=16000):
    return signal.sosfiltfilt(signal.butter(4, 80, "high", fs=rate, output="sos"), x)


def test_paper_method_matches_the_numpy_baseline():
    sf.write("wind.wav", above_80(at_16k(DATA / "train/wind/iks.flac"))[: 15 * 16000], 16000, "FLOAT")
    leeward("learn", "wind.wav", "-o", "d", "--iterations", 200, "--tolerance", 0)
    wind, differences = above_80(at_16k(DATA / "dev/wind/iks.flac")), []
    for i, reader in enumerate(sorted((DATA / "dev/speech").iterdir())[:3]):
        wanted = at_16k(min(reader.rglob("*.flac")))[:64000]
        noise = wind[i * 64000 :][: len(wanted)]
        sf.write("in.wav", wanted + noise * wanted.std() / noise.std(), 16000, "FLOAT")
        run(sys.executable, SHARED / "tools/nnsc_reference.py", "wind.wav", "in.wav", "numpy.wav", 200)
        leeward(
            "clean",
            "in.wav",
            "-f",
            *["--method", "paper", "--dictionary", "d", "--iterations", "200", "--tolerance", "0"],
        )
        differences.append(snr(wanted, sf.read("in.clean.wav")[0]) - snr(wanted, sf.read("numpy.wav")[0]))
    assert abs(np.mean(differences)) < 0.5


def wind_statistics(x):
    """The level's deviation, how far gusts raise the spectrum, the level's memory, and five octave bands."""
    hz, _, spectra = signal.stft(x, 16000, nperseg=640, boundary=None, padded=False)
    power, hz = abs(spectra[3:]) ** 2, hz[3:]
    level = 10 * np.log10(power.sum(0))
    octave = np.log2(hz) @ (power / power.sum(0))
    rise = octave[level > np.median(level)].mean() - octave[level <= np.median(level)].mean()
    bands = [
        10 * np.log10(power[(hz >= low) & (hz < 2 * low)].sum() / power.sum()) for low in (125, 250, 500, 1000, 2000)
    ]
    return [level.std(), rise, np.corrcoef(level[:-10], level[10:])[0, 1], *bands]


def test_recorded_wind_lies_within_the_range_of_synthetic_wind():
    sf.write("faint.wav", np.full(20 * 16000, 1e-6), 16000, "FLOAT")
    made = []
    for seed in range(60):
        leeward("mix", "faint.wav", "--noise", "wind", "--snr", -90, "--seed", seed, "-o", "wind.wav", "-f")
        made.append(wind_statistics(sf.read("wind.wav")[0]))
    low, high = np.percentile(made, [2, 98], axis=0)
    for path in sorted((DATA / "train/wind").iterdir()):
        recorded = wind_statistics(at_16k(path))
        assert np.all((low < recorded) & (recorded < high)), (path.name, recorded, low, high)
    assert np.median(made, 0)[1] > 0.1, "the spectrum should widen as the wind rises"


@pytest.mark.parametrize(("method", "least_gain"), [([], 12), (["--live"], 11), (["--method", "nnsc"], 8)])
def test_full_band_speech_loses_its_wind_and_keeps_its_top(method, least_gain):
    wanted = sf.read(DATA / "fullband/p226_003.flac")[0]
    wind = signal.resample_poly(at_16k(DATA / "dev/wind/zoom-h1.flac"), 3, 1)[: len(wanted)]
    noisy = wanted + wind * above_80(wanted, 48000).std() / above_80(wind, 48000).std()
    sf.write("in.wav", noisy, 48000, "FLOAT")
    leeward("clean", "in.wav", *method)
    got = sf.read("in.clean.wav")[0]
    assert snr(wanted, got) - snr(wanted, noisy) > least_gain
    assert snr(*signal.sosfilt(signal.butter(12, 9000, "high", fs=48000, output="sos"), [noisy, got])) > 40


def test_the_released_recogniser_keeps_its_accuracy():
    leeward("recognize", DATA / "released/version-1.model", DATA / "an4/test", "-o", "h")
    assert score(DATA / "an4/test", "h")["accuracy"] >= 92
