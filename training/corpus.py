"""Turns the public data and the generators into pools: long 16 kHz arrays, cached on disk."""

import subprocess
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from training import scenes
from training.signals import RATE, Samples, load, rms

Pool = NDArray[np.float16]

POOL_RMS = 0.1
MICROPHONES = ("iks", "phone", "zoom-h1")
WIND_CLIP = 5 * RATE
REPOSITORIES = {
    "karolpiczak/ESC-10": "c74878e",
    "jimbozhang/speechocean762": "613968e",
    "rhasspy/dataset-voice-kathleen": "c51cb97",
    "andabi/deep-voice-conversion": "983c275",
}
PACKAGES = (
    "festvox-ru",
    "singularity-music",
    "hyperrogue-music",
    *(f"asterisk-core-sounds-{language}-g722" for language in ("en", "es", "fr", "it", "ru")),
)
# Babies and chainsaws are kept for testing, and surf has wind in it.
ESC_CLASSES = ("Dog", "Rain", "Clock", "sneeze", "Helicopter", "Rooster", "Fire")
# The development set's music.
TEST_MUSIC = ("Awakening", "Advanced Simulacra")
CODECS = (("libopus", "ogg", "12k"), ("libopus", "ogg", "24k"), ("aac", "adts", "20k"), ("libmp3lame", "mp3", "24k"))
RAW = ("-f", "f32le", "-ar", str(RATE), "-ac", "1")


def download(folder: Path) -> None:
    """Brings whatever `folder` lacks of the public data."""
    folder.mkdir(parents=True, exist_ok=True)
    for repository, commit in REPOSITORIES.items():
        checkout = folder / Path(repository).name
        if not checkout.exists():
            subprocess.run(["git", "clone", f"https://github.com/{repository}", checkout], check=True)
            subprocess.run(["git", "-C", checkout, "checkout", commit], check=True)
    if not (folder / "debian").exists():
        subprocess.run(["apt-get", "download", *PACKAGES], cwd=folder, check=True)
        for package in folder.glob("*.deb"):
            subprocess.run(["dpkg", "-x", package, folder / "debian"], check=True)


def _ffmpeg(data: bytes, source: Iterable[str], target: Iterable[str]) -> bytes:
    command = ["ffmpeg", "-v", "error", *source, "-i", "-", *target, "-"]
    return subprocess.run(command, input=data, check=True, stdout=subprocess.PIPE).stdout


def _decoded(coded: bytes, source: Iterable[str] = ()) -> Samples:
    return np.frombuffer(_ffmpeg(coded, source, RAW), np.float32)


def _files(folder: Path, pattern: str) -> list[Path]:
    paths = sorted(folder.rglob(pattern))
    if not paths:
        raise FileNotFoundError(f"{folder} has no {pattern}")
    return paths


def _prompts(folder: Path) -> Iterator[Samples]:
    for voice in sorted(folder.iterdir()):
        coded = b"".join(path.read_bytes() for path in _files(voice, "*.g722") if "silence" not in path.parts)
        yield _decoded(coded, ["-f", "g722"])


def _synthetic_wind(renderer: Path, clips: int, first_seed: int) -> NDArray[np.float32]:
    """(clips, WIND_CLIP), from the product's own synthesiser."""
    options = {"rate": RATE, "samples": WIND_CLIP, "clips": clips, "first-seed": first_seed}
    command = [str(renderer), *(f"--{name}={value}" for name, value in options.items())]
    raw = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout
    return np.frombuffer(raw, np.float32).reshape(clips, WIND_CLIP)


def _wind(renderer: Path) -> Iterator[Samples]:
    for first_seed in range(0, 6000, 500):
        yield from _synthetic_wind(renderer, 500, first_seed)
    for i, (codec, container, bit_rate) in enumerate(CODECS):
        clips = _synthetic_wind(renderer, 150, 10000 + 1000 * i)
        coded = _ffmpeg(clips.tobytes(), RAW, ["-c:a", codec, "-b:a", bit_rate, "-f", container])
        yield from _decoded(coded)[: clips.size].reshape(clips.shape)


def _generated(make: Callable[[np.random.Generator, int], Samples], clips: int) -> Iterator[Samples]:
    return (make(np.random.default_rng([1, i]), 6 * RATE) for i in range(clips))


def pools(data: Path, downloads: Path, renderer: Path, cache: Path) -> dict[str, Pool]:
    """Each pool by name. `data` has speech/, voices/, scene/ and wind/."""
    share = downloads / "debian/usr/share"

    def recordings(folder: Path, pattern: str, keep: Callable[[Path], bool] = bool) -> Iterator[Samples]:
        return (np.trim_zeros(load(path)) for path in _files(folder, pattern) if keep(path))

    def music() -> Iterator[Samples]:
        yield from recordings(share / "games/singularity", "*.ogg", lambda path: path.stem not in TEST_MUSIC)
        yield from recordings(share / "hyperrogue/music", "*.ogg")

    def studio_voices() -> Iterator[Samples]:
        yield from recordings(downloads / "deep-voice-conversion/datasets/arctic", "*.wav")
        yield from recordings(downloads / "dataset-voice-kathleen/data", "arctic_a0[0-3]*.wav")
        yield from recordings(share / "festival", "*.wav")
        yield from _prompts(share / "asterisk/sounds")

    def is_wanted_class(path: Path) -> bool:
        return any(name in path.parent.name for name in ESC_CLASSES)

    sources: dict[str, Callable[[], Iterable[Samples]]] = {
        "readers": lambda: recordings(data / "speech", "*.opus"),
        "voices": lambda: recordings(data / "voices", "*.opus"),
        "learners": lambda: recordings(downloads / "speechocean762/WAVE", "*.WAV"),
        "studio": studio_voices,
        "places": lambda: (_decoded(path.read_bytes()) for path in _files(data / "scene", "*.opus")),
        "events": lambda: recordings(downloads / "ESC-10", "*.ogg", is_wanted_class),
        "music": music,
        "band": lambda: scenes.band(np.random.default_rng(1), 400).reshape(400, -1),
        "engines": lambda: _generated(scenes.engine, 400),
        "knocks": lambda: _generated(scenes.knocks, 200),
        "calls": lambda: _generated(scenes.calls, 300),
        "rooms": lambda: _generated(scenes.room_tone, 200),
        "wind": lambda: _wind(renderer),
        "iks": lambda: recordings(data / "wind", "iks.flac"),
        "phone": lambda: recordings(data / "wind", "phone.flac"),
        "zoom-h1": lambda: (load(data / "wind/zoom-h1.flac", channel) for channel in (0, 1)),
    }
    cache.mkdir(parents=True, exist_ok=True)
    for name, clips in sources.items():
        if not (cache / f"{name}.npy").exists():
            print(f"preparing {name}", flush=True)
            levelled = [(clip * (POOL_RMS / rms(clip))).astype(np.float16) for clip in clips()]
            np.save(cache / f"{name}.partial.npy", np.concatenate(levelled))
            (cache / f"{name}.partial.npy").rename(cache / f"{name}.npy")
    return {name: np.load(cache / f"{name}.npy", mmap_mode="r") for name in sources}
