import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import soundfile as sf
from tools import READINGS, SPEECH, fails, leeward, snr


def compare(clean, processed):
    return json.loads(leeward("compare", clean, processed, "--json").stdout)


@pytest.mark.parametrize("method", [[], ["--method", "paper"]], ids=["nnsc", "paper"])
def test_a_learned_dictionary_removes_another_kind_of_noise(method):
    wanted, rate = sf.read(SPEECH)
    time = np.arange(len(wanted) + 2 * rate) / rate
    whine = wanted.std() * (np.sin(2 * np.pi * 2210 * time) + np.sin(2 * np.pi * 5130 * time))
    whine[2 * rate :] += wanted
    sf.write("take.wav", whine, rate, "FLOAT")
    leeward("learn", "take.wav", "--span", "0-1.9", "-o", "whine.dictionary")
    leeward("clean", "take.wav", "--dictionary", "whine.dictionary", *method)
    assert snr(wanted, sf.read("take.clean.wav")[0][2 * rate :]) > 10


@pytest.mark.parametrize(
    "option",
    [
        "--gamma 0.8",
        "--dictionary-sparsity 2",
        "--wind-atoms 8",
        "--speech-atoms 8",
        "--speech-sparsity 1",
        "--wind-sparsity 1",
        "--seed 1",
    ],
)
def test_each_of_the_papers_parameters_acts(windy, option):
    paper = ["clean", windy, "--method", "paper", "--iterations", 10]
    assert leeward(*paper, "-o", "-").stdout != leeward(*paper, "-o", "-", *option.split()).stdout


def test_bad_dictionaries_and_silent_noise_are_refused_by_name(windy):
    sf.write("silent.wav", np.zeros(16000), 16000)
    assert "silent.wav: the noise is silent" in fails("learn", "silent.wav", "-o", "d")
    assert "silent.wav: is silent" in fails("mix", windy, "--noise", "silent.wav", "--snr", 0, "-o", "m.wav")
    assert "before the span" in fails("learn", windy, "--span", "50-60", "-o", "d")
    leeward("learn", windy, "--iterations", 3, "-o", "d")
    assert "gamma 0.6" in fails("clean", windy, "-o", "x.wav", "--dictionary", "d", "--gamma", 1, status=2)
    Path("newer").write_text(Path("d").read_text().replace('"version":1', '"version":2'))
    assert "newer: the dictionary has version 2" in fails("clean", windy, "-o", "x.wav", "--dictionary", "newer")


@pytest.mark.parametrize(
    "noise", ["white", "wind", f"babble:{READINGS}", f"talker:{READINGS}", SPEECH], ids=lambda n: str(n)[:6]
)
def test_mix_gives_the_ratio_asked_for_and_is_seeded(speech, noise):
    for name, seed in (("a.wav", 1), ("b.wav", 1), ("c.wav", 2)):
        leeward("mix", speech, "--noise", noise, "--snr", -3.5, "--seed", seed, "-o", name)
    assert snr(sf.read(speech)[0], sf.read("a.wav")[0]) == pytest.approx(-3.5, abs=0.01)
    assert Path("a.wav").read_bytes() == Path("b.wav").read_bytes() != Path("c.wav").read_bytes()


def test_mix_turns_down_what_would_clip():
    assert b"turned down" in leeward("mix", SPEECH, "--noise", "white", "--snr", -20, "-o", "m.wav").stderr
    assert abs(sf.read("m.wav")[0]).max() < 0.995
    assert compare(SPEECH, "m.wav")["si_sdr"] == pytest.approx(-20, abs=0.5)


def test_a_mixed_corpus_keeps_its_text_and_can_be_compared():
    Path("corpus").mkdir()
    for name in ("a.wav", "b.wav"):
        shutil.copy(SPEECH, Path("corpus", name))
    Path("corpus/text").write_text("a ONE\nb TWO\n")
    leeward("mix", "corpus", "--noise", "white", "--snr", 10, "-o", "noisy")
    assert Path("noisy/text").read_text() == "a ONE\nb TWO\n"
    assert Path("noisy/a.wav").read_bytes() != Path("noisy/b.wav").read_bytes()
    report = compare("corpus", "noisy")
    assert [file["name"] for file in report["files"]] == ["a.wav", "b.wav"]
    assert report["snr"] == pytest.approx(10, abs=0.01)
    Path("noisy/b.wav").unlink()
    assert "noisy/b.wav" in fails("compare", "corpus", "noisy")


def test_compare_equals_numpy_and_refuses_another_length(speech, windy):
    wanted, got = sf.read(speech)[0], 0.7 * sf.read(windy)[0]
    sf.write("got.wav", got, 48000, "FLOAT")
    report = compare(speech, "got.wav")
    segments = [np.clip(snr(wanted[i : i + 1536], got[i : i + 1536]), -10, 35) for i in range(0, len(got), 1536)]
    assert report["snr"] == pytest.approx(snr(wanted, got), abs=1e-3)
    assert report["segmental_snr"] == pytest.approx(np.mean(segments), abs=1e-3)
    assert report["si_sdr"] == pytest.approx(snr(wanted * (wanted @ got) / (wanted @ wanted), got), abs=1e-3)
    sf.write("short.wav", got[:48000], 48000)
    assert "short.wav: is shorter" in fails("compare", speech, "short.wav")
