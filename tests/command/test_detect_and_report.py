import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import soundfile as sf
from playwright.sync_api import sync_playwright
from tools import fails, leeward


@pytest.fixture
def gusty(speech, windy):
    """Speech for 12 s, with wind in the middle four."""
    calm = sf.read(speech)[0]
    sf.write("gusty.wav", np.concatenate([calm, sf.read(windy)[0], calm]), 48000)
    return "gusty.wav"


def test_detect_finds_where_the_wind_is(speech, gusty):
    Path("card").mkdir()
    shutil.copy(speech, "card/calm.wav")
    sf.write("card/empty.wav", np.zeros(0), 8000)
    Path("card/broken.wav").write_text("not audio")
    result = leeward("detect", "card", gusty, "--json", status=1)
    assert b"broken.wav" in result.stderr
    calm, empty, found = json.loads(result.stdout)["files"]
    assert calm["gusts"] == empty["gusts"] == []
    assert found["windy_seconds"] > 2.5
    assert all(3 < gust["start"] < gust["end"] < 9.5 for gust in found["gusts"])  # the gate holds for a second
    assert b"gusty.wav" in leeward("detect", gusty, "--labels", "labels.txt").stdout
    labels = [line.split("\t") for line in Path("labels.txt").read_text().splitlines()]
    assert [float(start) for start, _, _ in labels] == pytest.approx([gust["start"] for gust in found["gusts"]])


def test_the_report_in_a_browser(gusty):
    name = "<img src=x onerror=document.body.remove()><!--<script>&amp; 風.wav"
    Path(gusty).rename(name)
    leeward("clean", name, "-o", "out.wav", "--report", "report.html")
    with sync_playwright() as driver, driver.chromium.launch(executable_path=shutil.which("chromium")) as browser:
        page, faults = browser.new_page(), []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda request: request.url.startswith(("file:", "blob:")) or faults.append(request.url))
        page.goto(Path("report.html").resolve().as_uri())
        assert page.text_content("h1") == name
        assert page.locator(".gusts i").count() > 0
        # The brightness at 60 Hz, while the wind blows.
        before, after = page.eval_on_selector_all(
            "canvas",
            "all => all.map(c => c.getContext('2d').getImageData(c.width * 0.4, 178, c.width * 0.2, 1).data"
            ".reduce((sum, x, i) => sum + (i % 4 < 3) * x))",
        )
        assert after < 0.8 * before

        page.click(".after")  # the middle
        page.click(".play")
        page.wait_for_function("() => document.querySelectorAll('audio')[1].currentTime > 6.2")
        page.click("text=Removed")
        page.wait_for_function("() => document.querySelectorAll('audio')[2].currentTime > 6.3")
        tracks = page.eval_on_selector_all(
            "audio", "all => all.map(a => [a.paused, a.currentTime, a.played.length && a.played.start(0)])"
        )
        assert [paused for paused, *_ in tracks] == [True, True, False]
        assert tracks[2][2] == pytest.approx(tracks[1][1], abs=0.1)
        assert faults == []


def test_the_report_of_a_long_recording_is_small(windy):
    sf.write("long.wav", np.resize(sf.read(windy)[0][::6], 8000 * 900), 8000)
    leeward("clean", "long.wav", "--method", "subtract", "--report", "report.html")
    assert Path("report.html").stat().st_size < 5e6


def test_an_inverted_channel_does_not_blank_the_report(windy):
    audio, rate = sf.read(windy)
    pages = []
    for sign in (1, -1):
        sf.write("pair.wav", np.stack([audio, sign * audio], 1), rate, "FLOAT")
        leeward("clean", "pair.wav", "-f", "--method", "subtract", "--report", "report.html")
        pages.append(Path("report.html").read_text())
    assert pages[0] == pages[1]


def test_a_report_replaces_nothing(windy):
    Path("report.html").write_text("mine")
    assert "exists already" in fails("clean", windy, "-o", "out.wav", "--report", "report.html")
    assert "never overwritten" in fails("clean", windy, "-o", "out.wav", "--report", windy, "--force")
    assert not Path("out.wav").exists()
