"""The gate, the user's last word, and channels together."""

import json
import sys
from pathlib import Path
from types import SimpleNamespace

import leeward
import numpy as np
import pytest
import soundfile as sf
import tools
from tools import READINGS, SHARED, needs_shared, snr

RATE = 16000
both_ways = pytest.mark.parametrize("live", [False, True], ids=["files", "live"])


@pytest.fixture(scope="module")
def voices():
    """Two different readings of five seconds, as columns."""
    long = [audio for path in sorted(READINGS.glob("*.wav")) if len(audio := sf.read(path)[0]) > 5 * RATE]
    return np.stack([audio[: 5 * RATE] for audio in long[:2]], 1)


def in_wind(audio, seed=6):
    return leeward.mix(audio, RATE, noise="wind", snr=0, seed=seed)


def changed_span(before, after):
    changed = np.flatnonzero(before != after)
    return changed[0] / RATE, (changed[-1] + 1) / RATE


@both_ways
def test_calm_speech_comes_out_bit_for_bit(voices, live):
    for samples in (voices[:, 0] / 3, (voices[:, 0] * 2**31).astype(np.int32) + 1):
        assert np.array_equal(leeward.clean(samples, RATE, live=live), samples)


def test_only_and_keep_take_ranges_and_labels(voices):
    calm = voices[:, 0]
    sf.write("in.wav", np.concatenate([calm, in_wind(calm), calm]), RATE, "FLOAT")
    before = sf.read("in.wav")[0]

    def cleaned(*options):
        tools.leeward("clean", "in.wav", "-f", *options)
        return sf.read("in.clean.wav")[0]

    assert changed_span(before, cleaned("--only", "1-2,0:00:02.5-0:03")) == pytest.approx((1, 3), abs=0.021)
    assert changed_span(before, cleaned("--keep", "0-6", "--keep", "8-")) == pytest.approx((6, 8), abs=0.021)
    assert np.array_equal(leeward.clean(before, RATE, keep=[(0, 6), "8-"]).astype("f"), cleaned("--keep", "0-6,8-"))
    assert np.array_equal(leeward.clean(before, RATE, only=[]), before)

    tools.leeward("detect", "in.wav", "--labels", "gusts.txt")
    by_the_gate = cleaned()
    assert changed_span(before, cleaned("--only", "gusts.txt")) == pytest.approx(
        changed_span(before, by_the_gate), abs=0.01
    )
    assert np.array_equal(cleaned("--keep", "gusts.txt"), before)
    Path("none.txt").write_text("")
    assert np.array_equal(cleaned("--only", "none.txt"), before)
    assert "never overwritten" in tools.fails("clean", "in.wav", "--only", "gusts.txt", "--report", "gusts.txt", "-f")


@pytest.mark.parametrize("times", ["5", "3-2", "1-2,", "1:75-2:00", "-", "1,5-2,5"])
def test_a_wrong_range_is_a_wrong_call(times):
    assert "--only: give START-END" in tools.fails("clean", "in.wav", f"--only={times}", status=2)


def test_sensitivity_moves_the_gate_of_detect(voices):
    sf.write("in.wav", np.concatenate([voices[:, 0], in_wind(voices[:, 0])]), RATE, "FLOAT")
    windy = [
        json.loads(tools.leeward("detect", "in.wav", "--json", "--sensitivity", s).stdout)["files"][0]["windy_seconds"]
        for s in (0, 0.5, 1)
    ]
    assert windy == [0, pytest.approx(5.3, abs=0.6), 10]


@both_ways
def test_two_microphones_do_better_together(voices, live):
    scene = np.stack([voices[:, 0], 0.8 * np.roll(voices[:, 0], 2)], 1)
    wind = in_wind(voices[:, 0]) - voices[:, 0]
    noisy = scene + np.stack([wind, np.roll(wind, 2 * RATE)], 1)
    together, apart = (snr(scene, leeward.clean(noisy, RATE, live=live, channels=how)) for how in (None, "apart"))
    assert together > apart + 1


@both_ways
@pytest.mark.parametrize("tracks", [2, 4])
def test_unrelated_tracks_lose_nothing_and_do_not_leak(voices, live, tracks):
    wanted = np.concatenate([voices, np.roll(voices, 2 * RATE, 0)], 1)[:, :tracks]
    noisy = in_wind(wanted)
    together = leeward.clean(noisy, RATE, live=live)
    assert snr(wanted, together) > snr(wanted, leeward.clean(noisy, RATE, live=live, channels="apart")) - 0.3
    error, other = together[:, 0] - wanted[:, 0], wanted[:, 1]
    assert abs(error @ other / (other @ other)) < 0.02


@pytest.fixture(scope="module")
def field(tmp_path_factory):
    """The field set's module, and a folder with the set."""
    sys.path.append(str(SHARED / "tools"))
    sys.dont_write_bytecode = True
    import fieldset

    folder = tmp_path_factory.mktemp("field")
    fieldset.make(SHARED / "data/dev", folder)
    return fieldset, folder


@needs_shared
@pytest.mark.parametrize(
    ("options", "harmed", "identical", "caught", "least_snrs"),
    [([], 1.2, 90, 88, (11.3, 10.8, 11.7)), (["--live"], 4, 75, 72, (8.6, 8.8, 11.1))],
)
def test_real_sounds_stay_and_real_wind_goes(field, monkeypatch, options, harmed, identical, caught, least_snrs):
    monkeypatch.setitem(sys.modules, "pesq", SimpleNamespace(pesq=lambda *_: 0))  # slow, and not asserted
    fieldset, folder = field
    tools.leeward("clean", folder / "noisy", "-o", "out", *options)
    scores = fieldset.score(folder, Path("out"))
    assert scores["spared"]["harmed"] <= harmed
    assert scores["spared"]["identical"] >= identical
    assert scores["caught"]["share"] >= caught
    assert np.all(np.greater([scores[name]["snr"] for name in ("sounds", "voice", "stereo")], least_snrs))


@needs_shared
def test_a_real_sound_gets_the_same_verdict_alone_as_among_others(field):
    clips = [sf.read(path, always_2d=True)[0][: 5 * RATE, 0] for path in sorted(field[1].glob("noisy/[cs][ap][ua]*"))]
    clips = [clip for clip in clips[::5] if len(clip) == 5 * RATE]
    gusts = leeward.detect(np.concatenate(clips), RATE)[0]["gusts"]
    among = [any(g["start"] < 5 * i + 3.5 and g["end"] > 5 * i + 1.5 for g in gusts) for i in range(len(clips))]
    alone = [any(g["start"] < 3.5 and g["end"] > 1.5 for g in leeward.detect(c, RATE)[0]["gusts"]) for c in clips]
    assert 0 < np.mean(alone) < 1
    assert np.mean(np.equal(alone, among)) > 0.9
