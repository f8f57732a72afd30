"""What `make release` left, where nothing else is installed. released.sh prepares the folders."""

import json
import re
import shutil
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import numpy as np
import pytest
import soundfile as sf

ROOT = Path(__file__).parents[2]
DIST = ROOT / "build/dist"
ARCHIVE = ROOT / "build/release/check/archive"
BARE = ROOT / "build/release/check/root"
SPEECH = "/usr/share/pocketsphinx/test/data/librivox/sense_and_sensibility_01_austen_64kb-0870.wav"
GLIBC = {"libc.so.6", "libm.so.6", "libdl.so.2", "libpthread.so.0", "librt.so.1", "ld-linux-x86-64.so.2"}


def run(*command):
    result = subprocess.run([str(part) for part in command], capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr
    return result.stdout


def inside(*command):
    return run(shutil.which("chroot") or "/usr/sbin/chroot", BARE, "env", "-i", "-C", "/try", "PATH=/usr/bin", *command)


def binaries(folder):
    return [path for path in folder.rglob("*") if path.is_file() and path.read_bytes().startswith(b"\x7fELF")]


@pytest.fixture(scope="module")
def here():
    """The folder in which `inside` runs, with the archive unpacked and a windy video."""
    assert not [*BARE.glob("usr/bin/*cc"), *BARE.glob("usr/bin/ffmpeg"), *BARE.glob("usr/lib/*/libav*")]
    folder = BARE / "try"
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(ARCHIVE, folder, symlinks=True)
    shutil.copy(SPEECH, folder / "speech.wav")
    inside("bin/leeward", "mix", "speech.wav", "--noise", "wind", "--snr", 0, "--seed", 6, "-o", "windy.wav")
    run("ffmpeg", "-f", "lavfi", "-i", "testsrc=d=7:s=64x48:r=5", "-i", folder / "windy.wav", folder / "windy.mp4")
    return folder


def gain_db(output):
    after, before = (
        json.loads(inside("bin/leeward", "compare", "speech.wav", name, "--json"))["files"][0]["si_sdr"]
        for name in (output, "windy.wav")
    )
    return after - before


@pytest.mark.parametrize("output", ["out.mp4", "out.flac", "out.mp3", "out.opus", "out.ogg"])
def test_the_command_cleans_a_video(here, output):
    inside("bin/leeward", "clean", "windy.mp4", "-o", output, "--report", f"{output}.html")
    assert gain_db(output) > 3
    assert (here / f"{output}.html").stat().st_size > 50000  # with its sound, as MP3


def test_the_english_model_and_unicodes_tables_are_inside(here):
    words = "And Mr. John Dáshwood had then leisure to consider how much there might be prudently in his power"
    (here / "script.txt").write_text(f"{words} to do for them.", "utf-16")
    inside("bin/leeward", "align", "english", "speech.wav", "--text", "script.txt", "-o", "speech.srt")
    assert "Dáshwood" in (here / "speech.srt").read_text()
    assert (ARCHIVE / "share/doc/leeward/english.terms").exists()


def test_the_wheel_installs_and_cleans_as_the_command_does(here):
    (wheel,) = DIST.glob("leeward-*-cp311-manylinux_2_28_x86_64.whl")
    run(sys.executable, "-m", "pip", "download", "--only-binary=:all:", "-d", here / "wheels", wheel)
    inside("python3", "-m", "venv", "venv")
    inside("venv/bin/pip", "install", "--no-index", "--find-links", "wheels", "leeward")
    inside("venv/bin/python", "-c", "import leeward; leeward.clean_file('windy.mp4', 'module.mp4')")
    inside("venv/bin/leeward", "clean", "windy.mp4", "-o", "script.mp4")
    inside("bin/leeward", "clean", "windy.mp4", "-o", "archive.mp4")
    assert len({(here / f"{name}.mp4").read_bytes() for name in ("module", "script", "archive")}) == 1
    assert gain_db("module.mp4") > 3


def test_every_plugin_and_the_library_load(here):
    libraries = binaries(here / "lib")
    assert {"ladspa", "lv2", "vst3", "clap"} <= {part for path in libraries for part in path.parts}
    for path in libraries:
        inside("python3", "-c", "import ctypes, sys; ctypes.CDLL(sys.argv[1])", path.relative_to(here))


@pytest.mark.parametrize("folder", ["archive", "wheel"])
def test_nothing_is_needed_but_glibc_2_28(folder):
    found = binaries(ARCHIVE.with_name(folder))
    assert len(found) >= 2
    for path in found:
        needs = run("readelf", "--dynamic", "--version-info", path)
        assert set(re.findall(r"NEEDED.*\[(.*)\]", needs)) <= GLIBC, path
        assert max(map(int, re.findall(r"GLIBC_2\.(\d+)", needs))) <= 28, path
        assert "PATH)" not in needs, path
        assert not re.search(r" (av_|swr_|ogg_|lame_|FLAC_)", run("nm", "--dynamic", "--defined-only", path)), path


def test_the_command_runs_on_glibc_2_28(here):
    old = next(ROOT.glob("build/release/compiler/*/sysroot/lib64"))
    loader = (old / "ld-2.28.so", "--library-path", old)
    run(*loader, ARCHIVE / "bin/leeward", "clean", here / "windy.wav", "-o", here / "old.wav")
    assert gain_db("old.wav") > 3


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.spx", "-ar 16000"),
        ("gsm.wav", "-c:a gsm_ms -ar 8000"),
        ("adpcm.wav", "-c:a adpcm_ms"),
        ("a.tta", ""),
        ("a.ts", "-c:a s302m -strict -2 -ar 48000 -ac 2"),
        ("a.mp2", "-ar 48000"),
    ],
)
def test_rarer_codecs_are_written_too(here, name, options):
    run("ffmpeg", "-i", here / "windy.wav", *options.split(), here / name)
    inside("bin/leeward", "clean", name, "-o", f"out-{name}")
    codecs, levels = set(), []
    for path in (here / name, here / f"out-{name}"):
        codecs.add(run("ffprobe", "-show_entries", "stream=codec_name", path))
        run("ffmpeg", "-y", "-i", path, here / "decoded.wav")
        levels.append(np.var(sf.read(here / "decoded.wav")[0]))
    assert len(codecs) == 1
    assert 0.1 < levels[1] / levels[0] < 0.8


def test_the_notices_and_the_sources_go_with_it():
    notices = (ARCHIVE / "share/doc/leeward/NOTICES.txt").read_text()
    for wheel in DIST.glob("leeward-*manylinux*.whl"):
        with zipfile.ZipFile(wheel) as files:
            (name,) = (name for name in files.namelist() if name.endswith("licenses/NOTICES.txt"))
            assert files.read(name).decode() == notices
    assert "GNU LESSER GENERAL PUBLIC LICENSE" in notices
    # Every library that was built has its notice.
    for built in (ROOT / "build/release/libraries/built").iterdir():
        assert f" {built.name} " in notices[: notices.index("FFmpeg and LAME")]
    assert "--enable-gpl" not in notices
    (archive,) = DIST.glob("sources/*.tar")
    assert archive.name in notices
    with tarfile.open(archive) as files:
        names = "\n".join(files.getnames())
    for package in ("ffmpeg", "lame"):
        version = re.search(rf" {package} (?:\d+:)?(\S+)-\S+\n", notices)[1]
        assert f"/{package}_{version}.orig.tar" in names
    assert "/packaging/release.sh" in names
