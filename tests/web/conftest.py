import os
import subprocess
import tempfile
from pathlib import Path

import browsers
import pytest
from browsers import ffmpeg


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def clips(tmp_path_factory):
    """One recording in each of the page's formats, by extension."""
    folder = tmp_path_factory.mktemp("clips")
    browsers.write_gusty(wave := folder / "ridge.wav")
    picture = ["-f", "lavfi", "-i", "testsrc=d=14:s=160x90:r=10", "-pix_fmt", "yuv420p"]
    formats = {
        "mp4": [*picture, "-c:v", "libvpx-vp9", "-deadline", "realtime", "-b:a", "256k"],
        "mov": [*picture, "-preset", "ultrafast", "-c:a", "pcm_s24le"],
        "m4a": ["-c:a", "alac"],
        "flac": ["-ar", 44100],
        "mp3": ["-b:a", "256k"],
    }
    for extension, options in formats.items():
        ffmpeg("-i", wave, *options, "-metadata", "title=Ridge", folder / f"ridge.{extension}")
    return {extension: folder / f"ridge.{extension}" for extension in ("wav", *formats)}


@pytest.fixture(scope="session")
def loudspeaker():
    """A private sound server, whose one output can be recorded. Firefox plays nothing without one."""
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        socket = Path(folder, "socket")
        modules = [f"module-native-protocol-unix socket={socket} auth-anonymous=1", "module-null-sink rate=48000"]
        private = dict.fromkeys(("HOME", "PULSE_RUNTIME_PATH", "PULSE_STATE_PATH"), folder)
        with subprocess.Popen(
            ["pulseaudio", "-n", "--exit-idle-time=-1", "--realtime=no", *(f"--load={module}" for module in modules)],
            env=os.environ | private | {"DBUS_SESSION_BUS_ADDRESS": f"unix:path={folder}/none"},
            stderr=subprocess.DEVNULL,
        ) as daemon:
            browsers.until(socket.exists)
            patch.setenv("PULSE_SERVER", f"unix:{socket}")
            yield
            daemon.terminate()


@pytest.fixture(scope="session", params=browsers.BROWSERS)
def browser(request, tmp_path_factory, loudspeaker):
    downloads = tmp_path_factory.mktemp("downloads")
    with browsers.start(request.param, downloads) as driver:
        driver.set_window_size(1280, 1100)
        yield browsers.Page(driver, downloads)


@pytest.fixture
def server():
    with browsers.serve(browsers.ROOT / "build/web") as running:
        yield running


@pytest.fixture
def page(browser, server):
    """Freshly loaded. No error may go uncaught in it."""
    browser.open(server.url)
    browser.driver.execute_script("""
        window.faults = [];
        addEventListener("error", event => faults.push(event.message));
        addEventListener("unhandledrejection", event => faults.push(String(event.reason)));
        addEventListener("securitypolicyviolation", event => faults.push(event.violatedDirective));""")
    yield browser
    assert browser.driver.execute_script("return window.faults ?? []") == []


@pytest.fixture
def screenshot(browser):
    """Saves one in build/screenshots, for people to look at."""

    def save(name, element=None):
        path = browsers.ROOT / f"build/screenshots/{browser.driver.name}-{name}.png"
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(element.screenshot_as_png if element else browser.driver.get_screenshot_as_png())

    return save
