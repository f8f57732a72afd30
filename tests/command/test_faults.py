"""Kills and full disks: nothing finished is damaged, and running again completes the job."""

import os
import random
import resource
import shutil
import signal
import subprocess
import time
from pathlib import Path

import digits
import pytest
from tools import LEEWARD, fails, ffmpeg, files_here, leeward, run

JOBS = {
    "file": "clean card/a.mkv -o out.mkv",
    "folder": "clean card -o out --removed wind",
    "training": "train corpus --lexicon lexicon -o model --mask none --context none --gaussians 2",
}


@pytest.fixture
def inputs(gust):
    Path("card/day").mkdir(parents=True)
    ffmpeg("-f", "lavfi", "-i", "testsrc=s=96x64:d=6", "-stream_loop", 3, "-i", gust, "-c:a", "flac", "card/a.mkv")
    for name in ("b.wav", "c.flac", "day/d.aiff", "day/e.wav", "day/f.wav"):
        ffmpeg("-i", gust, f"card/{name}")
    Path("card/notes.txt").write_text("notes\n" * 50000)
    Path("card/notes.txt").chmod(0o444)
    digits.write_corpus(Path("corpus"), range(10))
    Path("lexicon").write_text(digits.lexicon())
    return contents()


def contents():
    return {name: Path(name).read_bytes() for name in files_here()}


def remove_outputs(inputs):
    for name in set(files_here()) - inputs.keys():
        Path(name).unlink()


def seconds_to_run(*arguments):
    started = time.perf_counter()
    leeward(*arguments)
    return time.perf_counter() - started


@pytest.mark.parametrize("job", JOBS)
def test_a_kill_at_50_random_moments(inputs, job):
    arguments, moments = JOBS[job].split(), random.Random(0)
    loading, whole = seconds_to_run("--version"), seconds_to_run(*arguments)
    finished, kills = contents(), 0
    while kills < 50:
        remove_outputs(inputs)
        with subprocess.Popen([LEEWARD, *arguments], stderr=subprocess.DEVNULL) as process:
            time.sleep(moment := moments.uniform(loading / 2, whole))
            process.kill()
        if process.returncode == 0:
            whole, loading = moment, min(loading, moment)
            continue
        kills += 1
        left = contents()
        assert inputs.keys() <= left.keys()
        assert all(finished[name] == left[name] for name in left if not name.endswith(".leeward-partial"))
        if left != finished:
            leeward(*arguments)
        assert contents() == finished


def test_a_folder_job_that_stopped_between_a_files_two_outputs_resumes(inputs):
    leeward(*JOBS["folder"].split())
    finished = contents()
    Path("out/a.mkv").unlink()
    Path("out/b.wav").unlink()
    leeward(*JOBS["folder"].split())
    assert contents() == finished


@pytest.mark.parametrize("job", JOBS)
def test_a_full_disk(inputs, job):
    """In a mount namespace of its own, on a small disk in memory. It is filled again with ever more room left."""
    if subprocess.run(
        ["unshare", "-rm", "mount", "-t", "tmpfs", "none", "."], check=False, capture_output=True
    ).returncode:
        pytest.skip("this user cannot mount a disk")
    leeward(*JOBS[job].split())
    finished = contents()
    remove_outputs(inputs)
    Path("disk").mkdir()
    script = f"""
        mount -t tmpfs -o size=16m none disk && cp -r card corpus lexicon disk && cd disk || exit 9
        head -c $ROOM /dev/zero > room; cat /dev/zero > filler 2> /dev/null; rm room
        "$LEEWARD" {JOBS[job]}; status=$?
        rm filler; cp -r . ../when-full
        "$LEEWARD" {JOBS[job]} 2> /dev/null && cp -r . ../when-freed
        exit $status
    """
    for room in (0, 100_000, 250_000):
        environment = os.environ | {"LEEWARD": str(LEEWARD), "ROOM": str(room)}
        assert b"No space left" in run("unshare", "-rm", "sh", "-c", script, env=environment, status=1).stderr
        full, freed = (
            {name.partition("/")[2]: data for name, data in contents().items() if name.startswith(copy)}
            for copy in ("when-full", "when-freed")
        )
        assert inputs.items() <= full.items() < finished.items()
        assert freed == finished
        shutil.rmtree("when-full")
        shutil.rmtree("when-freed")


@pytest.mark.parametrize("name", ["out.wav", "out.flac", "out.m4a"])
def test_a_failed_write_keeps_the_earlier_output(windy, name):
    Path(name).write_text("earlier")
    message = fails(
        "clean", windy, "-o", name, "-f", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (50000, 50000))
    )
    assert f"{name}: cannot be written" in message
    assert contents() == {name: b"earlier"}


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_job_keeps_the_earlier_output(windy, stop):
    Path("out.wav").write_text("earlier")
    command = [LEEWARD, "clean", "-", "-o", "out.wav", "--force"]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as job:
        job.stdin.write(ffmpeg("-stream_loop", 3, "-i", windy, "-f", "wav", "-"))
        while len(files_here()) < 2:
            assert job.poll() is None
            time.sleep(0.01)
        job.send_signal(stop)
    assert job.returncode == -stop
    assert Path("out.wav").read_text() == "earlier"
    leeward("clean", windy, "-o", "out.wav", "--force")
    assert files_here() == ["out.wav"]
