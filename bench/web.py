"""Times the page beside the command on one thread, and watches its memory on a large video."""

import argparse
import resource
import tempfile
import threading
import time
from pathlib import Path

import browsers
import psutil
from browsers import LEEWARD, ffmpeg, run

LEAST_SPEED = 0.25


def browser_use() -> tuple[float, int]:
    """The processor seconds so far, and the private bytes now, of the browser and its driver."""
    seconds, size = 0.0, 0
    for process in psutil.Process().children(recursive=True):
        try:
            seconds += sum(process.cpu_times()[:4])
            size += (memory := process.memory_info()).rss - memory.shared
        except psutil.NoSuchProcess:
            continue
    return seconds, size


def command_seconds(clip: Path) -> tuple[float, float]:
    """On the clock, and of the processor."""
    start, before = time.monotonic(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    run(LEEWARD, "clean", clip, "-o", output := clip.with_stem("command"), "--threads", 1)
    spent = time.monotonic() - start, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    output.unlink()
    return spent


def measure(page: browsers.Page, url: str, clip: Path) -> tuple[float, float, int]:
    """From adding the clip to its result: seconds on the clock and of the processor. Then the most that memory
    grew until the file was saved."""
    page.open(url)
    used, idle = browser_use()
    sizes, done = [idle], threading.Event()

    def watch() -> None:
        while not done.wait(0.3):
            sizes.append(browser_use()[1])

    threading.Thread(target=watch, daemon=True).start()
    start = time.monotonic()
    (row,) = page.add(clip)
    # Asking the page again and again would take a good part of a core.
    page.driver.execute_script("""return new Promise(done => setInterval(() =>
        document.querySelector("progress").hidden && done(), 20))""")
    spent = time.monotonic() - start, browser_use()[0] - used
    saved = page.save(row, 600)
    done.set()
    if abs(saved.stat().st_size / clip.stat().st_size - 1) > 0.2:
        raise RuntimeError(f"{clip.name} was not saved whole")
    saved.unlink()
    return *spent, max(sizes) - idle


def make_clip(name: str, gusty: Path) -> Path:
    """Five minutes of stereo. The large video's picture is noise, at the bit rate of a phone's 4K."""
    clip, second = gusty.with_name(name), gusty.with_name("second.mp4")
    inputs: list[object] = ["-stream_loop", -1, "-i", gusty]
    if clip.suffix == ".mp4":
        rate = "54M" if clip.stem == "large" else "1M"
        noise = ["-f", "lavfi", "-i", "color=gray:d=1:s=1280x720:r=30,noise=alls=30:allf=t"]
        ffmpeg(*noise, "-preset", "ultrafast", "-b:v", rate, "-maxrate", rate, "-bufsize", "4M", second)
        inputs += ["-stream_loop", -1, "-i", second, "-c:v", "copy", "-b:a", "192k", "-aac_coder", "fast"]
    ffmpeg(*inputs, "-t", 300, clip)
    return clip


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clips", nargs="+", default=["sound.wav", "small.mp4", "large.mp4"])
    parser.add_argument("--browsers", nargs="+", default=browsers.BROWSERS)
    arguments = parser.parse_args()
    print("| Clip | MB | Browser | Command, s | Page, s | Speed | By processor time | Memory grew, MB |")
    with (
        tempfile.TemporaryDirectory(dir=browsers.ROOT / "build") as folder,
        browsers.serve(browsers.ROOT / "build/web") as server,
    ):
        browsers.write_gusty(gusty := Path(folder, "gusty.wav"))
        for clip in (make_clip(name, gusty) for name in arguments.clips):
            clock, processor = command_seconds(clip)
            for name in arguments.browsers:
                with browsers.start(name, downloads := Path(folder, "downloads")) as driver:
                    driver.set_script_timeout(600)
                    page_clock, page_processor, grown = measure(browsers.Page(driver, downloads), server.url, clip)
                print(
                    f"| {clip.name} | {clip.stat().st_size / 1e6:.0f} | {name} | {clock:.1f} | {page_clock:.1f} "
                    f"| {clock / page_clock:.2f} | {processor / page_processor:.2f} | {grown / 1e6:.0f} |"
                    + " short of the target"
                    * (clock / page_clock < LEAST_SPEED),
                    flush=True,
                )
            clip.unlink()


if __name__ == "__main__":
    main()
