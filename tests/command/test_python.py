"""The installed wheel."""

import os
import pickle
import signal
import sys
import threading
import time
import typing
from pathlib import Path

import leeward
import leeward.dask
import numpy as np
import pytest
import soundfile as sf
import tools
from distributed import Client
from leeward import _core, _options
from tools import run, snr


def test_the_wheel_brings_the_command_and_its_types():
    assert run(Path(sys.executable).with_name("leeward"), "--version").stdout.split()[1].decode() == leeward.__version__
    assert Path(leeward.__file__).with_name("py.typed").exists()
    assert all(getattr(leeward, name).__doc__ for name in leeward.__all__)


@pytest.mark.parametrize(
    ("dtype", "subtype"), [("float32", "FLOAT"), ("float64", "DOUBLE"), ("int16", "PCM_16"), ("int32", "PCM_32")]
)
@tools.every_method
def test_clean_equals_the_command(speech, windy, dtype, subtype, method):
    options = tools.METHODS[method] | {"float32": {"limit": 9}, "int32": {"strength": 0.5}}.get(dtype, {})
    sf.write("in.wav", np.stack([np.clip(sf.read(windy)[0] * 4, -1, 1), sf.read(speech)[0]], 1), 48000, subtype)
    tools.leeward("clean", "in.wav", *tools.flags(options))
    samples = np.asfortranarray(sf.read("in.wav", dtype=dtype)[0])
    before, got = samples.copy(), leeward.clean(samples, 48000, **options)
    assert got.dtype == dtype
    assert np.array_equal(got, sf.read("in.clean.wav", dtype=dtype)[0])
    assert np.array_equal(samples, before)


@tools.every_method
def test_tiny_and_strided_arrays_keep_their_shape(method):
    for shape in [(0,), (1,), (0, 2), (100, 1)]:
        assert leeward.clean(np.ones(shape)[::-1], 16000, **tools.METHODS[method]).shape == shape


@pytest.mark.parametrize("kind", [leeward.Dictionary, leeward.Model])
def test_a_damaged_or_huge_saved_file_is_refused_by_name(kind):
    with Path("saved").open("wb") as file:
        for size, cause in ((100, "this is not a Leeward"), (2**32, "is larger than the limit")):
            file.truncate(size)
            with pytest.raises(RuntimeError, match=f"saved: {cause}"):
                kind.load("saved")


@pytest.mark.parametrize(
    ("samples", "rate", "options", "cause"),
    [
        (np.zeros((2, 48000)), 48000, {}, "frames, channels"),
        (np.full(9, np.nan), 48000, {}, "NaN"),
        (np.zeros(9), 100, {}, "rate"),
        (np.zeros(9), 48000, {"limit": -1}, "limit"),
        (np.zeros(9), 48000, {"limt": 1}, "limt"),
    ],
)
def test_wrong_calls_are_refused(samples, rate, options, cause):
    with pytest.raises(ValueError, match=cause):
        leeward.clean(samples, rate, **options)


@pytest.mark.parametrize(
    ("command", "typed", "named"),
    [
        ("clean", "CleanFileOptions", {"output", "dictionary"}),
        ("learn", "LearnOptions", {"output", "force"}),
        ("detect", "DetectOptions", set()),
        ("mix", "MixOptions", {"output", "noise", "snr"}),
        ("train", "TrainOptions", {"output", "lexicon"}),
        ("recognize", "RecognizeOptions", {"output", "force", "part"}),
        ("align", "AlignOptions", set()),
        ("rover", "RoverOptions", {"output", "force"}),
        ("score", "ScoreOptions", set()),
    ],
)
def test_the_typed_keywords_are_the_commands_options(command, typed, named):
    hints = {n.strip("_").replace("_", "-"): t for n, t in typing.get_type_hints(getattr(_options, typed)).items()}
    table = {name: about for name, about in _core.options()[command].items() if name.islower() and name not in named}
    assert hints.pop("threads") is int
    assert hints.keys() == table.keys()
    for name, (kind, choices, _) in table.items():
        if choices:
            assert set(typing.get_args(hints[name])) == set(choices)
        elif simple := {"flag": bool, "whole": int, "number": float, "path": _options.PathLike}.get(kind):
            assert hints[name] == simple


def test_a_failed_job_names_its_file():
    with pytest.raises(RuntimeError, match="-missing é.wav"):
        leeward.clean_file("-missing é.wav")


@tools.every_method
def test_a_folder_goes_on_after_a_failure(gust, method):
    Path("card").mkdir()
    Path("card/a.wav").write_bytes(gust.read_bytes()[:9999])
    Path("card/b.wav").write_bytes(gust.read_bytes())
    with pytest.raises(RuntimeError, match="card/a.wav: is truncated"):
        leeward.clean_file("card", "python", **tools.METHODS[method])
    assert "1 done, 1 failed" in tools.fails("clean", "card", "-o", "command", *tools.flags(tools.METHODS[method]))
    assert list(contents("python")) == [Path("b.wav")]
    assert contents("python") == contents("command")


def test_silent_noise_is_refused_by_name(speech):
    sf.write("hush.wav", np.zeros(16000), 16000)
    for call in (
        lambda: leeward.learn("hush.wav"),
        lambda: leeward.mix(speech, noise="hush.wav", snr=0, output="a.wav"),
    ):
        with pytest.raises(RuntimeError, match="hush.wav: .*is silent"):
            call()


def test_odd_transcripts_are_scored_and_voted_on():
    def counts(reference, hypothesis):
        result = leeward.score(reference, hypothesis)
        return [result[key] for key in ("words", "substitutions", "deletions", "insertions")]

    assert counts({"a": "{ <b> l’œuf", "b": ""}, {"b": "so", "a": "{ <B> L'ŒUF"}) == [3, 0, 0, 1]
    with pytest.warns(UserWarning, match="lacks 1 utterances"):
        assert counts({"a": "x y", "b": "z"}, {"b": "z"}) == [3, 0, 2, 0]
    unsorted = {"a": [leeward.Word("two", 1, 2), leeward.Word("one", 0, 1)], "z": [leeward.Word("last", 0, 1)]}
    with pytest.warns(UserWarning, match="lacks 2 of 2"):
        voted = leeward.rover([{}, unsorted, unsorted])
    assert {id: [word.text for word in words] for id, words in voted.items()} == {"a": ["one", "two"], "z": ["last"]}


def test_unknown_words_are_listed_and_commands_are_not_run(spoken):
    Path("lexicon").write_text((spoken / "lexicon").read_text().replace("nine ", "nein "))
    with pytest.warns(UserWarning, match="lacks 1 words.*NINE"):
        model = leeward.train(spoken / "test", "lexicon", mask=["none"], context="none")
    Path("wav.scp").write_text("a touch ran |\n")
    with pytest.raises(RuntimeError, match="line 1: this is a shell command"):
        leeward.recognize(model, ".")
    assert not Path("ran").exists()


def test_a_stream_is_the_live_method_delayed(windy):
    samples, stream = sf.read(windy, dtype="float32")[0], leeward.Stream(48000, limit=20)
    blocks = np.array_split(np.pad(samples, (0, stream.latency)), 77)
    got = np.concatenate([stream.process(block) for block in blocks])[stream.latency :]
    assert np.array_equal(got, leeward.clean(samples, 48000, live=True, limit=20))
    assert stream.hears_wind
    stream.reset()
    assert np.array_equal(stream.process(samples)[stream.latency :], got[: -stream.latency])
    with pytest.raises(ValueError, match="channels"):
        stream.process(np.zeros((9, 2)))


def test_arrays_are_learned_from_and_mixed(speech):
    wanted = (sf.read(speech)[0] * 8000).astype(np.int16)
    assert snr(wanted / 1, leeward.mix(wanted, 48000, noise="white", snr=7) / 1) == pytest.approx(7, abs=0.01)
    hum = 0.05 * np.sin(np.arange(len(wanted)) * 0.06)
    dictionary = pickle.loads(pickle.dumps(leeward.learn(hum, 48000, iterations=30)))
    noisy = wanted / 32768 + hum
    assert snr(wanted / 32768, leeward.clean(noisy, 48000, dictionary=dictionary)) > snr(wanted / 32768, noisy) + 10


def test_other_threads_run_and_ctrl_c_stops_a_call():
    audio = np.resize(np.random.default_rng(0).standard_normal(9999, np.float32), 8000 * 3600)
    threading.Timer(0.5, signal.raise_signal, [signal.SIGINT]).start()  # needs the GIL
    with pytest.raises(KeyboardInterrupt):
        leeward.clean(audio, 8000, method="paper", threads=1)  # would take minutes


def test_a_pickled_model_recognises_as_the_command_does(spoken):
    model = pickle.loads(pickle.dumps(leeward.train(spoken / "train", spoken / "lexicon", mask=["none"])))
    assert model.data == (spoken / "plain").read_bytes()
    heard = leeward.recognize(model, spoken / "test")
    tools.leeward("recognize", spoken / "plain", spoken / "test", "-o", "out.ctm")
    assert leeward.score("out.ctm", heard)["accuracy"] == 100
    assert leeward.score(spoken / "test", heard) == tools.score(spoken / "test", "out.ctm")
    alone = spoken / "test/awb/awb-1001.wav"  # in the corpus, it is adapted with its speaker's others
    assert leeward.recognize(model, *sf.read(alone))["audio"] == leeward.recognize(model, alone)["awb-1001"]
    assert leeward.rover([heard, {}, heard], align="time") == heard
    assert [word.text for word in leeward.rover([{"a": "x y"}, {"a": "x z"}, {"a": "w z"}])["a"]] == ["x", "z"]


def test_a_mask_follows_the_speech_and_its_draw(speech):
    wanted, mask = sf.read(speech)[0], pickle.loads(pickle.dumps(leeward.Mask(15, 48000)))
    noise = mask(wanted) - wanted
    assert snr(wanted, wanted + noise) == pytest.approx(15 - 10 * np.log10(3), abs=3)  # a third is below 8 kHz
    rumbling = wanted + np.sin(np.arange(len(wanted)) * 0.005)
    assert (mask(rumbling) - rumbling).std() == pytest.approx(noise.std(), rel=0.2)
    assert np.array_equal(mask(wanted), mask(wanted))
    assert not np.array_equal(mask(wanted), mask(wanted, draw=1))
    inverted = np.stack([wanted, -wanted], 1)
    assert (mask(inverted) - inverted).std() == pytest.approx(noise.std(), rel=0.1)


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


@pytest.mark.filterwarnings("ignore:.*clip")
def test_a_cluster_that_loses_a_worker_gives_one_machines_result(spoken):
    tools.leeward("mix", spoken / "train", "--noise", f"talker:{spoken / 'test'}", "--snr", 10, "-o", "mixed")
    tools.leeward("clean", "mixed", "-o", "cleaned")
    with Client(n_workers=2, threads_per_worker=1, dashboard_address=None, host="127.0.0.1") as client:
        leeward.dask.mix(client, spoken / "train", "far mixed", noise=f"talker:{spoken / 'test'}", snr=10)
        victim, done_at_death = next(iter(client.cluster.workers.values())).process.process, []

        def kill():
            while (done := len(list(Path("far cleaned").rglob("*.wav")))) < 15:
                time.sleep(0.005)
            os.kill(victim.pid, signal.SIGKILL)
            done_at_death.append(done)

        threading.Thread(target=kill, daemon=True).start()
        leeward.dask.clean(client, "far mixed", "far cleaned")
        heard = leeward.dask.recognize(client, spoken / "plain", "far cleaned", parts=5)
    assert done_at_death[0] < 160
    assert contents("far mixed") == contents("mixed")
    assert contents("far cleaned") == contents("cleaned")
    assert heard == leeward.recognize(spoken / "plain", "cleaned")
