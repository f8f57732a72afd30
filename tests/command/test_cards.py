"""Folders and several inputs: what goes where, what is said of it, and what is kept."""

import json
import os
import shutil
import stat
from pathlib import Path

import pytest
import soundfile as sf
from tools import fails, ffmpeg, files_here, leeward

LAST_YEAR = 1_700_000_000_123_456_789  # in nanoseconds


@pytest.fixture
def card(gust):
    Path("card/day").mkdir(parents=True)
    shutil.copy(gust, "card/day/a.wav")
    Path("card/notes.txt").write_text("notes")
    ffmpeg("-f", "lavfi", "-i", "testsrc=s=64x64:d=0.2", "card/lapse.mp4")


def results(*arguments, status=0):
    printed = leeward("clean", "--json", *arguments, status=status).stdout
    return {file["name"]: file for file in json.loads(printed)["files"]}


def mode(path):
    return stat.S_IMODE(Path(path).stat().st_mode)


def test_several_inputs_each_get_a_result(card, gust):
    shutil.copy(gust, "b.wav")
    found = results("card", "b.wav", "missing.wav", "-o", "out", status=1)
    assert {name: (file["action"], file["reason"]) for name, file in found.items()} == {
        "card/day/a.wav": ("cleaned", None),
        "card/lapse.mp4": ("copied", "no sound"),
        "card/notes.txt": ("copied", "not a recording"),
        "b.wav": ("cleaned", None),
        "missing.wav": ("failed", "missing.wav: cannot be opened: No such file or directory"),
    }
    assert Path("out/card/lapse.mp4").read_bytes() == Path("card/lapse.mp4").read_bytes()
    before, after = sf.read("b.wav")[0], sf.read(found["b.wav"]["output"])[0]
    assert found["b.wav"]["seconds"] == len(before) / 48000
    assert found["b.wav"]["removed_share"] == pytest.approx(sum((before - after) ** 2) / sum(before**2), rel=1e-4)

    said = leeward("clean", "b.wav", "card/day/a.wav").stdout.decode().splitlines()
    assert [line.partition(": cleaned ")[0] for line in said] == ["b.wav", "card/day/a.wav"]
    assert {"b.clean.wav", "card/day/a.clean.wav"} < set(files_here())


def test_one_file_may_go_into_a_folder_but_two_never_to_one_name(card, gust):
    leeward("clean", "card/day/a.wav", "-o", "out/")
    assert Path("out/a.wav").is_file()
    shutil.copy(gust, "a.wav")
    before = files_here()
    assert "named for two outputs" in fails("clean", "a.wav", "card/day/a.wav", "-o", "out", "--force")
    assert fails("clean", "a.wav", "-o", "-", "--json", status=2)
    assert files_here() == before


def test_permissions_and_dates_are_kept_and_never_widened(card):
    names = ["day/a.wav", "notes.txt", "lapse.mp4", "day", "."]
    for name in names:
        Path("card", name).chmod(0o700 if Path("card", name).is_dir() else 0o600)
        os.utime(Path("card", name), ns=(LAST_YEAR, LAST_YEAR))
    leeward("clean", "card", "-o", "out", "--removed", "wind")
    for made in [Path("out", name) for name in names] + [Path("wind/day/a.wav")]:
        assert (mode(made), made.stat().st_mtime_ns) == (0o700 if made.is_dir() else 0o600, LAST_YEAR)
    Path("card/day/a.wav").chmod(0o644)
    leeward("clean", "card", "-o", "out", "--force")
    assert mode("out/day/a.wav") == 0o600


def test_a_bad_entry_is_named_and_stops_nothing(card):
    Path("card/itself").symlink_to("itself")
    Path("card/around").symlink_to(".")
    Path("card/lost+found").mkdir(0)
    bad = {"card/itself"} | (set() if os.access("card/lost+found", os.R_OK) else {"card/lost+found"})
    found = results("card", "-o", "out", status=1)
    assert {name for name, file in found.items() if file["action"] == "failed"} == bad
    assert Path("out/day/a.wav").is_file()


def test_an_old_output_is_not_taken_for_a_new_inputs(card, windy):
    leeward("clean", "card", "-o", "out")
    assert results("card", "-o", "out")["card/day/a.wav"]["action"] == "kept"
    old = Path("out/day/a.wav").read_bytes()
    shutil.copy(windy, "card/day/a.wav")
    assert "out/day/a.wav: exists already, and was not made from card/day/a.wav" in fails("clean", "card", "-o", "out")
    assert Path("out/day/a.wav").read_bytes() == old
    assert results("card", "-o", "out", "--force")["card/day/a.wav"]["action"] == "cleaned"


def test_nor_is_it_when_the_recorder_has_no_clock(card, windy):
    os.utime("card/day/a.wav", ns=(LAST_YEAR, LAST_YEAR))
    leeward("clean", "card", "-o", "out")
    sf.write("card/day/a.wav", sf.read(windy)[0][-sf.info("out/day/a.wav").frames :], 48000, "FLOAT")
    os.utime("card/day/a.wav", ns=(LAST_YEAR, LAST_YEAR))
    assert "was not made from card/day/a.wav" in fails("clean", "card", "-o", "out")


@pytest.mark.parametrize(("report", "index", "link"), [("r", "r/index.html", ""), ("r.html", "r.html", "r.pages/")])
def test_a_folders_report_has_a_page_for_each_recording(card, report, index, link):
    for _ in range(2):  # the second run resumes
        page = results("card", "--report", report)["card/day/a.wav"]["report"]
        assert Path(page) == Path(index).parent / link / "day/a.wav.html"
        assert '"name":"a.wav"' in Path(page).read_text()
        assert f'<a href="{link}day/a.wav.html">' in Path(index).read_text()
        assert "<td>card/lapse.mp4<td>" in Path(index).read_text()
    Path(index).write_text("mine")
    assert "exists already" in fails("clean", "card", "--report", report)
