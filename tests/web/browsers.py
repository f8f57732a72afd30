"""Starts Chromium or Firefox, serves a folder to it, and works the page. Neither browser can look up a name."""

import contextlib
import functools
import http.server
import os
import shutil
import subprocess
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

from selenium import webdriver
from selenium.webdriver.remote.webdriver import WebDriver
from selenium.webdriver.remote.webelement import WebElement

ROOT = Path(__file__).parents[2]
BROWSERS = ["chromium", "firefox"]
LEEWARD = Path(os.environ.get("LEEWARD", ROOT / "build/leeward")).resolve()
T = TypeVar("T")


def start(name: str, downloads: Path) -> WebDriver:
    if name == "chromium":
        chromium = webdriver.ChromeOptions()
        chromium.binary_location = str(shutil.which("chromium"))
        for argument in ("--headless", "--no-sandbox", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"):
            chromium.add_argument(argument)
        chromium.add_experimental_option(
            "prefs",
            {
                "download.default_directory": str(downloads),
                "profile.default_content_setting_values.automatic_downloads": 1,
            },
        )
        service = webdriver.chrome.service.Service(str(shutil.which("chromedriver")))
        return webdriver.Chrome(options=chromium, service=service)
    firefox = webdriver.FirefoxOptions()
    firefox.binary_location = str(shutil.which("firefox-esr"))
    firefox.add_argument("--headless")
    for key, value in {
        "network.dns.disabled": True,
        "browser.download.folderList": 2,
        "browser.download.dir": str(downloads),
        "browser.download.alwaysOpenPanel": False,
    }.items():
        firefox.set_preference(key, value)
    service = webdriver.firefox.service.Service(str(shutil.which("geckodriver")), log_path=os.devnull)
    return webdriver.Firefox(options=firefox, service=service)


class Server(http.server.ThreadingHTTPServer):
    """Python's own, with no headers added. It notes each request."""

    def __init__(self, folder: Path) -> None:
        self.requests: list[str] = []
        requests = self.requests

        class Handler(http.server.SimpleHTTPRequestHandler):
            def log_request(self, code: int | str = "-", size: int | str = "-") -> None:
                requests.append(f"{self.command} {self.path}")

        super().__init__(("127.0.0.1", 0), functools.partial(Handler, directory=str(folder)))
        self.url = f"http://127.0.0.1:{self.server_port}/"

    def stop(self) -> None:
        self.shutdown()
        self.server_close()


@contextlib.contextmanager
def serve(folder: Path) -> Iterator[Server]:
    server = Server(folder)
    threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
    try:
        yield server
    finally:
        server.stop()


def until(condition: Callable[[], T], seconds: float = 60) -> T:
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"nothing came in {seconds} s")
        time.sleep(0.05)
    return result


class Page:
    """The page, as a user handles it."""

    def __init__(self, driver: WebDriver, downloads: Path) -> None:
        self.driver, self.downloads = driver, downloads

    def open(self, url: str) -> None:
        self.driver.get(url)
        self.wait_until_loaded()

    def wait_until_loaded(self) -> None:
        until(lambda: "now works offline" in self.find("#ready").text)

    def find(self, selector: str) -> WebElement:
        return self.driver.find_element("css selector", selector)

    def button(self, name: str, within: WebElement | None = None) -> WebElement:
        return (within or self.driver).find_element("xpath", f".//button[.='{name}']")

    def add(self, *files: Path | str) -> list[WebElement]:
        """Their rows."""
        self.find("input[type=file]").send_keys("\n".join(str(Path(file).resolve()) for file in files))
        return self.driver.find_elements("css selector", "#clips li")[-len(files) :]

    def outcome(self, row: WebElement, seconds: float = 60) -> str:
        """What the row says once its work is done."""
        status = row.find_element("css selector", "[role=status]")
        return until(lambda: "" if (text := str(status.get_attribute("textContent"))).endswith("…") else text, seconds)

    def saved_by(self, action: Callable[[], object], seconds: float = 60) -> Path:
        shutil.rmtree(self.downloads, ignore_errors=True)
        self.downloads.mkdir()
        action()

        def whole() -> list[Path]:
            files = list(self.downloads.iterdir())
            busy = any(file.suffix in (".part", ".crdownload") or file.name.startswith(".") for file in files)
            return [] if busy or len(files) != 1 or files[0].stat().st_size == 0 else files

        return until(whole, seconds)[0]

    def save(self, row: WebElement, seconds: float = 60) -> Path:
        until(self.button("Save", row).is_displayed, seconds)
        return self.saved_by(self.button("Save", row).click, seconds)


def run(*command: object) -> bytes:
    return subprocess.run([str(part) for part in command], check=True, stdout=subprocess.PIPE).stdout


def ffmpeg(*arguments: object) -> bytes:
    return run("ffmpeg", "-v", "error", "-nostdin", "-y", *arguments)


def write_gusty(path: Path) -> None:
    """A reader for 14 s, nearer the left, with different wind in each channel from 5 to 9 s."""
    reading = "/usr/share/pocketsphinx/test/data/librivox/sense_and_sensibility_01_austen_64kb-0870.wav"
    calm, windy = path.with_name("reading.wav"), path.with_name("blown.wav")
    ffmpeg("-stream_loop", 2, "-i", reading, "-t", 14, "-ar", 48000, "-af", "pan=stereo|c0=0.5*c0|c1=0.25*c0", calm)
    run(LEEWARD, "mix", calm, "--noise", "wind", "--snr", -3, "--seed", 6, "-o", windy, "--force")
    joined = "[0]atrim=0:5[a];[1]atrim=5:9,asetpts=N/SR/TB[b];[0]atrim=9,asetpts=N/SR/TB[c];[a][b][c]concat=3:0:1"
    ffmpeg("-i", calm, "-i", windy, "-filter_complex", joined, path)
