import os

import digits
import pytest
import soundfile as sf
from tools import LEEWARD, SPEECH, ffmpeg, leeward, run


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def speech(tmp_path_factory):
    """Four seconds of a reader: 48 kHz float."""
    path = tmp_path_factory.mktemp("sources") / "speech.wav"
    ffmpeg("-i", SPEECH, "-t", 4.01, "-ar", 48000, "-c:a", "pcm_f32le", path)
    return path


@pytest.fixture(scope="session")
def windy(speech):
    path = speech.with_name("windy.wav")
    leeward("mix", speech, "--noise", "wind", "--snr", 0, "--seed", 6, "-o", path)
    assert abs(sf.read(path)[0]).max() < 1
    return path


@pytest.fixture(scope="session")
def gust(windy):
    """Its first 1.5 s, for tests that clean many times."""
    path = windy.with_name("gust.wav")
    ffmpeg("-i", windy, "-t", 1.503, "-c", "copy", path)
    return path


@pytest.fixture(scope="session")
def spoken(tmp_path_factory):
    """train/, test/ and lexicon, with `model` trained on them by default and `plain` without masks."""
    folder = tmp_path_factory.mktemp("spoken")
    digits.write_corpus(folder / "train", range(160))
    digits.write_corpus(folder / "test", range(1000, 1020))
    (folder / "lexicon").write_text(digits.lexicon())
    for name, options in (("model", []), ("plain", ["--mask", "none"])):
        leeward("train", folder / "train", "--lexicon", folder / "lexicon", "-o", folder / name, *options)
    return folder


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    """The environment of a user who has run `cmake --install`, and its prefix."""
    prefix = tmp_path_factory.mktemp("installed")
    run("cmake", "--install", LEEWARD.parent, "--prefix", prefix)
    libraries = next(prefix.rglob("libleeward.so")).parent
    return os.environ | {
        "PREFIX": str(prefix),
        "PATH": f"{prefix / 'bin'}:{os.environ['PATH']}",
        "LD_LIBRARY_PATH": str(libraries),
        "PKG_CONFIG_PATH": str(libraries / "pkgconfig"),
        "LADSPA_PATH": str(prefix / "lib/ladspa"),
        "LV2_PATH": str(prefix / "lib/lv2"),
    }
