"""train, recognize and align."""

import shutil
from pathlib import Path

import digits
import numpy as np
import pytest
import soundfile as sf
from scipy import signal
from tools import ROOT, SHARED, ctm, fails, ffmpeg, files_here, leeward, needs_shared, score


def train(spoken, *options, corpus=None, output="model"):
    return leeward("train", corpus or spoken / "train", "--lexicon", spoken / "lexicon", "-o", output, "-f", *options)


def heard(model, audio, *options):
    return ctm(leeward("recognize", model, audio, *options).stdout.decode())


def accuracy(model, corpus, *options):
    leeward("recognize", model, corpus, "-o", "out.ctm", "-f", *options)
    return score(corpus, "out.ctm")["accuracy"]


def phone_accuracy(spoken, model, corpus, *options):
    leeward("recognize", model, corpus, "--phones", "-o", "out.ctm", "-f", *options)
    return score(corpus, "out.ctm", "--phones", "--lexicon", spoken / "lexicon")["accuracy"]


def test_words_and_phones_are_recognised(spoken):
    assert accuracy(spoken / "model", spoken / "test") > 97
    assert phone_accuracy(spoken, spoken / "model", spoken / "test") > 90


def test_an_arpa_model_decides_what_can_be_said(spoken):
    Path("lm").write_text("\\data\\\nngram 1=5\n\\1-grams:\n-99 <s>\n-1 </s>\n-1 ONE\n-1 Two\n-1 ten\n\\end\\\n")
    result = leeward("recognize", spoken / "plain", spoken / "test", "--lm", "lm")
    assert {word[2] for words in ctm(result.stdout.decode()).values() for word in words} == {"ONE", "Two"}
    assert b"ten" in result.stderr
    Path("lm").write_text("\\data\\\nngram 1=3\n\\1-grams:\n-99 <s>\nmuch </s>\n")
    assert "lm: line 5: much is not a number" in fails("recognize", spoken / "plain", spoken / "test", "--lm", "lm")


@pytest.mark.parametrize(("noise", "snr"), [("talker", 12), ("white", 10), ("wind", -5)])
def test_the_default_ensemble_beats_clean_training_in_noise(spoken, noise, snr):
    noise = f"talker:{spoken / 'train'}" if noise == "talker" else noise
    leeward("mix", spoken / "test", "--noise", noise, "--snr", snr, "-o", "noisy")
    plain, default = (100 - phone_accuracy(spoken, spoken / name, "noisy") for name in ("plain", "model"))
    assert default < 0.7 * plain


def test_blows_are_rehearsed_and_so_are_the_users_sounds(spoken):
    time = np.arange(48000) / 16000
    knocks = np.random.default_rng(0).normal(0, 0.1, len(time)) * np.exp(-(time % 0.25) / 0.02)
    sf.write("knocks.wav", knocks, 16000)
    leeward("mix", spoken / "test", "--noise", "knocks.wav", "--snr", 5, "-o", "knocked")
    plain, default = (100 - phone_accuracy(spoken, spoken / name, "knocked") for name in ("plain", "model"))
    assert default < 0.7 * plain

    Path("sounds").mkdir()
    sf.write("sounds/siren.wav", 0.1 * signal.square(2 * np.pi * (700 * time + 40 * np.sin(6 * time))), 16000)
    sf.write("sounds/mute.wav", np.zeros(16000), 16000)
    digits.write_corpus("few", range(48))
    call = ("train", "few", "--lexicon", spoken / "lexicon", "-o", "model", "--sounds", "sounds")
    assert "excludes --mask" in fails(*call, "--mask", "none", status=2)
    assert "mute.wav: is silent" in fails(*call)
    leeward("mix", spoken / "test", "--noise", "sounds/siren.wav", "--snr", 5, "-o", "noisy")
    without, rehearsed = (100 - phone_accuracy(spoken, model, "noisy") for model in (spoken / "model", "model"))
    assert rehearsed < 0.7 * without


@pytest.fixture(scope="module")
def strangers(tmp_path_factory):
    """A folder for each of two speakers, one with a shorter throat than any in training and one with a longer."""
    folder = tmp_path_factory.mktemp("strangers")
    for speaker, (first, length) in {"child": (3003, 33), "giant": (3002, 49)}.items():
        (folder / speaker).mkdir()
        for utterance in map(digits.Utterance, range(first, first + 96, 4)):
            sf.write(folder / speaker / f"{utterance.id}.wav", signal.resample_poly(utterance.audio, length, 40), 16000)
            (folder / speaker / f"{utterance.id}.txt").write_text(utterance.text)
    return folder


def test_it_adapts_to_each_speaker_whatever_the_threads_and_parts(spoken, strangers):
    model = spoken / "plain"
    unadapted, adapted = (100 - phone_accuracy(spoken, model, strangers, *more) for more in (["--no-adapt"], []))
    assert adapted < 0.7 * unadapted
    whole = heard(model, strangers, "--threads", 3)
    assert whole == heard(model, strangers, "--threads", 1)
    first, second = (heard(model, strangers, "--part", part) for part in ("1/2", "2/2"))
    assert first
    assert second
    assert first | second == whole


def test_without_named_speakers_each_recording_adapts_alone(spoken, strangers):
    model, files = spoken / "plain", sorted(strangers.glob("child/*.wav"))
    assert heard(model, strangers / "child") == heard(model, strangers / "child", "--no-adapt")

    Path("one").mkdir()
    sf.write("one/all.wav", np.concatenate([sf.read(file)[0] for file in files]), 16000)
    ends = np.cumsum([0, *(sf.info(file).duration for file in files)])
    Path("one/wav.scp").write_text("all all.wav\n")
    Path("one/segments").write_text("".join(f"{f.stem} all {ends[i]} {ends[i + 1]}\n" for i, f in enumerate(files)))
    Path("one/text").write_text("".join(f"{f.stem} {f.with_suffix('.txt').read_text()}\n" for f in files))
    unadapted, adapted = (100 - phone_accuracy(spoken, model, "one", *more) for more in (["--no-adapt"], []))
    assert adapted < 0.7 * unadapted


def test_the_papers_system_and_version_1_do_not_adapt(spoken, strangers):
    train(spoken, "--context", "none", "--mask", "none")
    assert phone_accuracy(spoken, "model", spoken / "test") > 90
    for model in ("model", ROOT / "tests/fixtures/version-1.model"):
        assert heard(model, strangers, "--phones") == heard(model, strangers, "--phones", "--no-adapt", "--bigram")


def test_masks_are_kept_in_the_model_and_vote(spoken):
    sf.write("hum.wav", np.random.default_rng(0).normal(0, 0.1, 20000), 44100)
    train(spoken, "--context", "none", *("--mask", "none", "--mask", "babble@15", "--mask", "hum.wav@10"))
    Path("hum.wav").unlink()
    test = spoken / "test"
    masked = phone_accuracy(spoken, "model", test, "--only", "hum.wav@10")
    assert masked > phone_accuracy(spoken, "model", test, "--only", "hum.wav@10", "--no-mask") + 10
    assert phone_accuracy(spoken, "model", test) > 88
    assert "it has none, babble@15, hum.wav@10" in fails("recognize", "model", test, "--only", "white@3", status=2)


def test_multi_style_training_adds_no_noise_in_use(spoken):
    train(spoken, "--multi-style", "--mask", "none", "--mask", "white@10")
    leeward("mix", spoken / "test", "--noise", "white", "--snr", 10, "-o", "noisy")
    assert heard("model", "noisy") == heard("model", "noisy", "--no-mask")
    assert accuracy("model", "noisy") > accuracy(spoken / "plain", "noisy") + 10


def test_results_do_not_depend_on_the_threads(spoken):
    train(spoken, "--mask", "none", "--threads", 1)
    assert Path("model").read_bytes() == (spoken / "plain").read_bytes()
    assert heard(spoken / "model", spoken / "test", "--threads", 1) == heard(
        spoken / "model", spoken / "test", "--threads", 3
    )


def test_confidence_tells_right_from_wrong(spoken):
    leeward("mix", spoken / "test", "--noise", f"talker:{spoken / 'train'}", "--snr", 10, "-o", "noisy")
    confidences = {True: [], False: []}
    for id, words in heard(spoken / "plain", "noisy").items():
        truth = digits.Utterance(int(id.split("-")[1])).words
        for start, end, word, confidence in words:
            confidences[any(a < (start + end) * 8000 < b and word == said.upper() for a, b, said in truth)].append(
                confidence
            )
    assert 1 >= np.mean(confidences[True]) > np.mean(confidences[False]) + 0.05 > 0.05


@pytest.mark.parametrize("level", ["words", "phones"])
def test_alignment_finds_the_times(spoken, level):
    found = ctm(leeward("align", spoken / "model", spoken / "test", *["--phones"][: level == "phones"]).stdout.decode())
    errors = []
    for utterance in map(digits.Utterance, range(1000, 1020)):
        for (start, _, name), got in zip(getattr(utterance, level), found[utterance.id], strict=True):
            assert got[2].lower() == name
            errors.append(abs(got[0] - start / digits.RATE))
    assert np.median(errors) < 0.035


def test_unknown_words_are_listed_and_their_utterances_kept(spoken):
    Path("lexicon").write_text("".join(line for line in digits.lexicon().splitlines(True) if "seven" not in line))
    result = leeward("train", spoken / "train", "--lexicon", "lexicon", "--mask", "none", "-o", "model")
    assert b"SEVEN" in result.stderr
    assert b"left out" not in result.stderr
    found = ctm(leeward("align", "model", spoken / "test").stdout.decode())
    errors = [
        abs(got[0] + got[1] - (start + end) / digits.RATE) / 2
        for u in map(digits.Utterance, range(1000, 1020))
        for (start, end, word), got in zip(u.words, found[u.id], strict=True)
        if word == "seven"
    ]
    assert np.median(errors) < 0.08


def test_any_rate_level_and_length(spoken):
    utterances = [digits.Utterance(number) for number in range(2000, 2050)]
    sf.write("long.wav", np.concatenate([u.audio for u in utterances]) / 100, digits.RATE, "FLOAT")
    ffmpeg("-i", "long.wav", "-ar", 44100, "-ac", 2, "-c:a", "pcm_f32le", "a talk.wav")
    Path("ref").write_text("a_talk " + " ".join(u.text for u in utterances))
    leeward("recognize", spoken / "model", "a talk.wav", "-o", "out.ctm")
    assert score("ref", "out.ctm")["accuracy"] > 97
    assert ctm(Path("out.ctm").read_text())["a_talk"][-1][1] == pytest.approx(
        sf.info("long.wav").duration - 0.25, abs=0.15
    )
    for samples in (0, 100, 32000):
        sf.write("quiet.wav", np.zeros(samples), 16000)
        assert heard(spoken / "model", "quiet.wav") == {}


def test_a_damaged_recording_fails_alone(spoken):
    shutil.copytree(spoken / "test", "test")
    Path("test/awb/awb-1001.wav").write_bytes(b"not audio")
    assert "awb-1001.wav" in fails("recognize", spoken / "plain", "test", "-o", "out.ctm")
    assert len(ctm(Path("out.ctm").read_text())) == 19


def test_wrong_calls_leave_nothing_behind(spoken):
    sf.write("silent.wav", np.zeros(16000), 16000)
    Path("lexicon").write_text("one w ah n\ntwo\n")
    call = ("train", spoken / "train", "-o", "model", "--lexicon")
    assert "silent.wav: is silent" in fails(*call, spoken / "lexicon", "--mask", "silent.wav@10")
    assert "white@DB" in fails(*call, spoken / "lexicon", "--mask", "white", status=2)
    assert "lexicon: line 2" in fails(*call, "lexicon")
    assert "never overwritten" in fails("recognize", spoken / "plain", "silent.wav", "-o", "silent.wav", "-f")
    assert files_here() == ["lexicon", "silent.wav"]


def test_a_damaged_or_newer_model_is_refused(spoken):
    whole = (spoken / "plain").read_bytes()
    for cause, data in {
        "damaged": whole[:-100],
        "checksum": whole[:5000] + bytes([whole[5000] ^ 1]) + whole[5001:],
        "upgrade": whole.replace(b"model 2", b"model 3", 1),
        "not a Leeward model": b"",
    }.items():
        Path("bad.model").write_bytes(data)
        message = fails("recognize", "bad.model", spoken / "test")
        assert "bad.model" in message
        assert cause in message


@pytest.mark.parametrize("member", [[], ["--only", "babble@15"], ["--only", "wind"]])
def test_a_model_of_version_1_still_recognises(spoken, member):
    assert accuracy(ROOT / "tests/fixtures/version-1.model", spoken / "test", *member) > 90


def test_a_model_of_version_2_still_recognises_and_adapts(spoken, strangers):
    model = ROOT / "tests/fixtures/version-2.model"
    assert accuracy(model, spoken / "test") > 90
    assert phone_accuracy(spoken, model, strangers) > phone_accuracy(spoken, model, strangers, "--no-adapt") + 3


@needs_shared
def test_real_speech():
    an4 = SHARED / "data/an4"
    leeward("train", an4 / "train", "--lexicon", an4 / "an4.dic", "--mask", "none", "-o", "model")
    assert accuracy("model", an4 / "test", "--lm", an4 / "an4.lm") > 87
