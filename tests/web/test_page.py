"""Uses the page in each browser, and holds what it saves and plays to what the command writes."""

import base64
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from browsers import LEEWARD, ROOT, ffmpeg, run, until
from scipy import signal
from selenium.webdriver import ActionChains, Keys

RATE = 48000

ROUNDING_DB = 35  # the network's 8-bit rounding errors differ between processors


def decode(path):
    """(samples, 2)"""
    raw = ffmpeg("-i", f"file:{path}", "-vn", "-ar", RATE, "-f", "f32le", "-")
    return np.frombuffer(raw, np.float32).reshape(-1, 2).astype(float)


def between(audio, start, end):
    return audio[round(start * RATE) : round(end * RATE)]


def snr(wanted, got):
    return 10 * np.log10((np.sum(wanted**2) + 1e-30) / (np.sum((wanted - got) ** 2) + 1e-30))


def by_command(source, *options):
    output = Path(f"command{source.suffix}")
    run(LEEWARD, "clean", source, "-o", output, "--force", *options)
    return output


def picture_of(path):
    return ffmpeg("-i", path, "-map", "0:v", "-c", "copy", "-f", "framemd5", "-")


def press(page, *keys):
    ActionChains(page.driver).send_keys(*keys).perform()


def tab_to(page, element):
    for _ in range(40):
        if page.driver.switch_to.active_element == element:
            return
        press(page, Keys.TAB)
    pytest.fail("Tab does not reach it")


def drag(page, start, end):
    """Over the spectrogram of a clip of 14 s."""
    timeline = page.find(".timeline")
    x = [round((seconds / 14 - 0.5) * timeline.size["width"]) for seconds in (start, end)]
    hand = ActionChains(page.driver, duration=20).move_to_element_with_offset(timeline, x[0], 0).click_and_hold()
    hand.move_to_element_with_offset(timeline, x[1], 0).release().perform()


def opened(page, clip):
    (row,) = page.add(clip)
    assert page.outcome(row).startswith("Cleaned")
    until(page.find("#editor").is_displayed)
    return row


def test_the_download_is_small_and_has_its_notices():
    assert sum(file.stat().st_size for file in (ROOT / "build/web").iterdir()) < 8e6
    notices = (ROOT / "build/web/notices.txt").read_text()
    assert "GNU LESSER GENERAL PUBLIC LICENSE" in notices
    assert "--enable-libmp3lame" in notices and "--enable-gpl\n" not in notices


def test_it_saves_what_the_command_writes(page, clips, screenshot):
    screenshot("empty")
    for (extension, source), row in zip(clips.items(), page.add(*clips.values()), strict=True):
        assert page.outcome(row).startswith("Cleaned")
        saved, wanted = page.save(row), by_command(source)
        assert saved.name == f"ridge.clean.{extension}"
        before, after, got = decode(source), decode(wanted), decode(saved)
        assert snr(after, before) < 10
        # Rounding differs between processors, and a lossy encoder then makes other choices.
        assert snr(after, got) > (25 if extension in ("mp4", "mp3") else ROUNDING_DB), extension
        assert saved.stat().st_size == pytest.approx(wanted.stat().st_size, rel=0.01)
        assert extension == "wav" or b"Ridge" in saved.read_bytes()
        if extension in ("mp4", "mov"):
            assert picture_of(saved) == picture_of(source)
    screenshot("clips")


def test_a_calm_clip_is_saved_as_it_was(page, clips):
    ffmpeg("-i", clips["mp4"], "-t", 3, "-c", "copy", "calm.mp4")
    (row,) = page.add("calm.mp4")
    assert page.outcome(row).startswith("No wind")
    assert page.save(row).read_bytes() == Path("calm.mp4").read_bytes()


def test_sliders_and_dragged_marks(page, clips, screenshot):
    row = opened(page, clips["mov"])
    assert page.driver.find_elements("css selector", ".gusts i")
    page.find("#strength").send_keys(Keys.LEFT * 4)
    page.find("#sensitivity").send_keys(Keys.LEFT * 2)
    drag(page, 6, 7)
    page.button("Keep").click()
    drag(page, 13, 11)
    page.button("Force").click()
    got = decode(page.save(row))  # without waiting for the update
    screenshot("marks")
    options = page.find("#command").get_attribute("textContent").split()[3:]
    assert options[:4] == ["--strength", "0.8", "--sensitivity", "0.4"]
    assert snr(decode(by_command(clips["mov"], *options)), got) > ROUNDING_DB
    removed = decode(clips["mov"]) - got
    changed = [between(removed, *span).any() for span in ((0, 3), (5.2, 5.8), (6.1, 6.9), (7.2, 8), (11.1, 12.9))]
    assert changed == [False, True, False, True, True]

    for _ in range(2):
        page.find("#marks button").click()
    assert snr(decode(by_command(clips["mov"], *options[:4])), decode(page.save(row))) > ROUNDING_DB


def test_the_keyboard_alone(page, clips):
    tab_to(page, page.find("input[type=file]"))
    row = opened(page, clips["wav"])
    tab_to(page, page.button("Save", row))
    tab_to(page, page.find(".timeline"))
    press(page, Keys.RIGHT * 5)
    ActionChains(page.driver).key_down(Keys.SHIFT).send_keys(Keys.RIGHT * 3).key_up(Keys.SHIFT).send_keys("k").perform()
    press(page, Keys.LEFT, "o", Keys.LEFT, "i", "f", "3")
    marks = [mark.text for mark in page.driver.find_elements("css selector", "#marks button")]
    assert marks == ["Keep 0:05.0 to 0:06.0 ×", "Force 0:06.0 to 0:07.0 ×", "Keep 0:07.0 to 0:08.0 ×"]
    assert page.find("[aria-pressed=true]").text == "Removed"
    press(page, Keys.END, Keys.LEFT, " ")
    assert page.find(".play").text == "Pause"
    until(lambda: page.find(".play").text == "Play")
    assert page.find(".clock").text == "0:14.0 / 0:14.0"
    page.driver.execute_script("arguments[0].focus()", page.button("Save", row))
    removed = decode(clips["wav"]) - decode(page.saved_by(lambda: press(page, Keys.ENTER)))
    assert [between(removed, start, start + 1).any() for start in (5, 6, 7)] == [False, True, False]


def heard(seconds):
    """What comes out of the loudspeaker, from when it is no longer silent."""
    record = ["parec", "--device=null.monitor", "--format=float32le", f"--rate={RATE}", "--latency-msec=50"]
    with subprocess.Popen(record, stdout=subprocess.PIPE) as recorder:
        try:
            until(lambda: any(recorder.stdout.read(8 * RATE // 20)), 20)
            return np.frombuffer(recorder.stdout.read(8 * round(seconds * RATE)), np.float32).reshape(-1, 2)
        finally:
            recorder.kill()


def likeness(sound, recording):
    """In dB, for the tenth of a second that fits best, since a busy machine drops some sound."""
    best = -np.inf
    for piece in np.split(sound[: len(sound) // 4800 * 4800].astype(float), len(sound) // 4800):
        power = np.sum(recording**2, axis=1).cumsum()
        power = power[4799:] - np.concatenate([[0], power[:-4800]])
        products = sum(signal.correlate(recording[:, side], piece[:, side], "valid", "fft") for side in (0, 1))
        at = (2 * products - power).argmax()
        best = max(best, snr(piece, recording[at : at + 4800]) if piece.any() else best)
    return best


def test_it_plays_before_after_and_removed_in_stereo(page, clips):
    opened(page, clips["mp4"])
    before = between(decode(clips["mp4"]), 5, 9)
    ffmpeg("-i", clips["mp4"], "-c:a", "pcm_f32le", "decoded.wav")
    after = between(decode(by_command(Path("decoded.wav"))), 5, 9)
    tracks = {"Before": before, "After": after, "Removed": before - after}
    page.button("Play").click()
    sounds = {}
    for name in tracks:
        page.button(name).click()
        drag(page, 5.5, 5.5)
        sounds[name] = heard(1.3)[round(0.7 * RATE) :]
    page.button("Pause").click()
    for name, sound in sounds.items():
        fits = {other: likeness(sound, audio) for other, audio in tracks.items()}
        assert fits[name] > 15 and max(fits, key=fits.get) == name, fits
    place = float(page.find(".timeline").get_attribute("aria-valuenow"))
    assert place > 6
    until(lambda: abs(page.find("video").get_property("currentTime") - place) < 0.15)
    assert page.find("video").get_property("videoWidth") == 160


def test_the_player_finds_its_place_in_each_format(page, clips):
    page.driver.execute_script("document.body.insertAdjacentHTML('beforeend', '<input type=file id=probe>')")
    for source in clips.values():
        page.find("#probe").send_keys(str(source))
        pieces = page.driver.execute_script("""return (async () => {
            const worker = new (await import(new URL("cleaner-worker.js", location))).CleanerWorker(), pieces = [];
            await worker.call("open", {file: document.querySelector("#probe").files[0]});
            for (const start of [11, 6, 0.5]) {
                const choices = {strength: 0, sensitivity: 0.5, only: null, keep: []};
                const {rows} = await worker.call("listen", {choices, start, end: start + 0.1, rate: 48000});
                pieces.push(btoa(String.fromCharCode(...new Uint8Array(rows[1].buffer))));
            }
            worker.stop();
            return pieces;
        })()""")
        whole = decode(source)
        for start, piece in zip((11, 6, 0.5), pieces, strict=True):
            right = np.frombuffer(base64.b64decode(piece), np.float32)
            assert snr(between(whole, start, start + 0.1)[:, 1], right) > 30, (source.name, start)


def test_errors_name_the_file_and_the_cause_and_names_stay_text(page, clips, screenshot):
    hostile = "<img src=x onerror=faults.push(1)>&amp; $& 風"
    Path(f"{hostile}.mp4").write_text("no video")
    Path("cut.wav").write_bytes(clips["wav"].read_bytes()[:500000])
    ffmpeg("-i", clips["mp4"], "-an", "-c", "copy", "mute.mp4")
    ffmpeg("-i", clips["mp4"], "-t", 1, "-c", "copy", "other.mkv")
    ffmpeg("-i", clips["wav"], "-t", 1, "-c:a", "ac3", "dolby.mp4")
    causes = {
        f"{hostile}.mp4": "cannot be read as audio or video",
        "cut.wav": "is truncated",
        "mute.mp4": "has no audio",
        "other.mkv": "This page takes MP4",
        "dolby.mp4": "cannot decode its audio (ac3)",
    }
    *bad, good = page.add(*causes, shutil.copy(clips["wav"], f"{hostile}.wav"))
    for (name, cause), row in zip(causes.items(), bad, strict=True):
        assert page.outcome(row).startswith(f"{name}: ") and cause in page.outcome(row)
        assert not page.button("Save", row).is_displayed()
    assert page.outcome(good).startswith("Cleaned")
    assert page.find("[aria-current=true]").text == f"{hostile}.wav"
    assert page.save(good).name.endswith("風.clean.wav")
    assert not page.driver.find_elements("css selector", "main img")
    screenshot("errors")


def test_it_uploads_nothing_and_works_offline(page, server, clips):
    loading = list(server.requests)
    assert page.save(opened(page, clips["flac"])).stat().st_size > 0
    assert set(server.requests) == set(loading) and all(request.startswith("GET /") for request in loading)
    server.stop()
    assert page.save(opened(page, clips["wav"])).name == "ridge.clean.wav"
    page.open(server.url)
    assert page.save(opened(page, clips["m4a"])).name == "ridge.clean.m4a"


def test_a_phones_width(page, server, clips, screenshot):
    page.driver.get(server.url + "missing")  # a window cannot be made so narrow, but a frame can
    page.driver.execute_script("document.body.innerHTML = '<iframe src=. width=360 height=940 frameborder=0>'")
    frame = page.find("iframe")
    page.driver.switch_to.frame(frame)
    until(lambda: page.driver.find_elements("css selector", ".timeline"))
    opened(page, shutil.copy(clips["mp4"], "A_long_name_that_has_no_place_to_break_20270102_173000.mp4"))
    drag(page, 6, 8)
    page.button("Keep").click()
    assert (
        page.driver.execute_script("""
        return [...document.querySelectorAll("body *")].map(element => [element, element.getBoundingClientRect()])
            .filter(([, box]) => box.left < 0 || box.right > document.documentElement.clientWidth)
            .map(([element]) => element.outerHTML)""")
        == []
    )
    page.driver.switch_to.default_content()
    screenshot("phone", frame)


def test_a_large_result_waits_on_the_disk_until_the_next_visit(page, server, clips):
    def on_disk():
        return page.driver.execute_script("""return (async () => {
            const size = async entry => entry.kind === "file" ? (await entry.getFile()).size :
                (await Promise.all((await Array.fromAsync(entry.values())).map(size))).reduce((a, b) => a + b, 0);
            return size(await navigator.storage.getDirectory()).catch(() => -1);
        })()""")

    picture = ["-f", "lavfi", "-i", "testsrc=d=14:s=320x240:r=20", "-c:v", "rawvideo", "-pix_fmt", "uyvy422"]
    ffmpeg("-i", clips["wav"], *picture, "-c:a", "pcm_s16le", source := Path("large.mov"))
    row = opened(page, source)
    assert on_disk() == source.stat().st_size > 40e6
    page.find("#strength").send_keys(Keys.LEFT * 10)
    assert page.outcome(row).startswith("Cleaned")
    saved = page.save(row)
    assert picture_of(saved) == picture_of(source)
    assert snr(decode(by_command(source, "--strength", 0.5)), decode(saved)) > ROUNDING_DB
    page.open(server.url)
    until(lambda: on_disk() == 0)
