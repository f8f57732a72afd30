"""Turns the public data and the generators into pools: long 16 kHz arrays, cached on disk."""

import subprocess
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from pathlib import Path

import numpy as np
import soundfile as sf
from numpy.typing import NDArray
from scipy import fft

from training import scenes
from training.signals import RATE, Samples, load, load_channels, rms

Pool = NDArray[np.float16]  # (channels, samples)
Sources = dict[str, Callable[[], Iterable[Samples]]]

POOL_RMS = 0.1
WIND_CLIP = 10 * RATE
RESPONSE = RATE // 2  # the length of each impulse response
REPOSITORIES = {
    "zhangrui0712/Voice-Age": "c13f844",
    "jimbozhang/speechocean762": "613968e",
    "rhasspy/dataset-voice-kathleen": "c51cb97",
    "andabi/deep-voice-conversion": "983c275",
    "itsmusician/IR-Library": "07cbb6f",
    "sfzinstruments/dsmolken.double-bass": "c2985eb",
    "sfzinstruments/body_percussion": "4ac9d89",
    "freepats/timpani": "21e5054",
}
PACKAGES = (
    "festvox-ru",
    "singularity-music",
    "hyperrogue-music",
    "sonic-pi-samples",
    *(f"asterisk-core-sounds-{language}-g722" for language in ("en", "es", "fr", "it", "ru")),
)
TEST_MUSIC = ("Awakening", "Advanced Simulacra")  # the development set has them
RESERVED_FOLDS = ("esc50-4-", "esc50-5-")
# These choose the checkpoint, and are never trained on.
HELD_OUT_CLASSES = ("sheep", "hand-saw", "washing-machine", "guns")
HELD_OUT_RECORDISTS = ("aliabdelsalam", "santeri-m", "ottohaarahiltunen")
# The classes that are most like wind.
RESTLESS_CLASSES = ("thunderstorm", "fireworks", "clapping", "footsteps", "train", "rain", "sea-waves", "weather")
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


def _decoded(coded: bytes, source: Iterable[str] = ()) -> Samples:
    command = ["ffmpeg", "-v", "error", *source, "-i", "-", *RAW, "-"]
    return np.frombuffer(subprocess.run(command, input=coded, check=True, stdout=subprocess.PIPE).stdout, np.float32)


def _files(folder: Path, pattern: str) -> list[Path]:
    paths = sorted(folder.rglob(pattern))
    if not paths:
        raise FileNotFoundError(f"{folder} has no {pattern}")
    return paths


def _recordings(folder: Path, pattern: str, keep: Callable[[Path], bool] = bool) -> Iterator[Samples]:
    return (np.trim_zeros(load(path)) for path in _files(folder, pattern) if keep(path))


def _prompts(folder: Path) -> Iterator[Samples]:
    for voice in sorted(folder.iterdir()):
        coded = b"".join(path.read_bytes() for path in _files(voice, "*.g722") if "silence" not in path.parts)
        yield _decoded(coded, ["-f", "g722"])


def _synthetic_wind(renderer: Path, clips: int) -> Samples:
    """(clips, WIND_CLIP), from the product's own synthesiser."""
    command = [str(renderer), f"--rate={RATE}", f"--samples={WIND_CLIP}", f"--clips={clips}"]
    raw = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout
    return np.frombuffer(raw, np.float32).reshape(clips, WIND_CLIP)


def _generated(make: Callable[[np.random.Generator, int], Samples], clips: int) -> Iterator[Samples]:
    return (make(np.random.default_rng([1, i]), 6 * RATE) for i in range(clips))


def _responses(folder: Path) -> Iterator[Samples]:
    """Of real places, in stereo, from just before the direct sound."""
    for path in _files(folder, "*.wav"):
        if sf.info(path).channels == 2:
            response = load_channels(path)
            peaks = np.abs(response).max(0)
            start = max(int(np.argmax(peaks > peaks.max() / 4)) - 16, 0)
            yield np.pad(response, ((0, 0), (0, RESPONSE)))[:, start : start + RESPONSE]


def _is_low(clip: Samples) -> bool:
    """Whether a third of the energy lies below 300 Hz, where wind's does."""
    energies = np.abs(fft.rfft(clip[0] - clip[0].mean())) ** 2
    return bool(energies[: len(energies) * 600 // RATE].sum() > energies.sum() / 3)


def _is_stereo(clip: Samples) -> bool:
    return len(clip) == 2 and rms(clip[0] - clip[1]) > rms(clip) / 30


def _real_sounds(folder: Path) -> Sources:
    @cache
    def clips(held_out: bool) -> dict[Path, Samples]:
        paths = [path for path in _files(folder, "*.opus") if (path.parent.name in HELD_OUT_CLASSES) == held_out]
        return {path: load_channels(path)[:, : 40 * RATE] for path in paths}

    def is_restless(path: Path) -> bool:
        return path.parent.name in RESTLESS_CLASSES or "thunder" in path.stem or _is_low(clips(False)[path])

    return {
        "sounds": lambda: (clip[0] for clip in clips(False).values()),
        "restless": lambda: (clip[-1] for path, clip in clips(False).items() if is_restless(path)),
        "stereo-sounds": lambda: filter(_is_stereo, clips(False).values()),
        "held-out-sounds": lambda: (clip[0] for clip in clips(True).values()),
    }


def _cached(sources: Sources, folder: Path) -> dict[str, Pool]:
    folder.mkdir(parents=True, exist_ok=True)
    for name, clips in sources.items():
        if not (folder / f"{name}.npy").exists():
            print(f"preparing {name}", flush=True)
            levelled = [np.atleast_2d(clip * (POOL_RMS / rms(clip))).astype(np.float16) for clip in clips()]
            np.save(folder / f"{name}.partial.npy", np.concatenate(levelled, axis=1))
            (folder / f"{name}.partial.npy").rename(folder / f"{name}.npy")
    return {name: np.load(folder / f"{name}.npy", mmap_mode="r") for name in sources}


def pools(data: Path, downloads: Path, renderer: Path, folder: Path) -> dict[str, Pool]:
    """Each pool by name. `data` has voices/, scene/, sounds/, wind/ and gusts/."""
    share = downloads / "debian/usr/share"

    def music() -> Iterator[Samples]:
        tracks = _files(share / "games/singularity", "*.ogg") + _files(share / "hyperrogue/music", "*.ogg")
        return (load_channels(path)[[0, -1], : 120 * RATE] for path in tracks if path.stem not in TEST_MUSIC)

    def studio_voices() -> Iterator[Samples]:
        yield from _recordings(downloads / "deep-voice-conversion/datasets/arctic", "*.wav")
        yield from _recordings(downloads / "dataset-voice-kathleen/data", "arctic_a0[0-3]*.wav")
        yield from _recordings(share / "festival", "*.wav")
        yield from _prompts(share / "asterisk/sounds")

    def low_notes() -> Iterator[Samples]:
        yield from (clip[: 2 * RATE] for clip in _recordings(downloads / "dsmolken.double-bass", "*.wav"))
        yield from _recordings(downloads / "body_percussion", "*.wav")
        yield from _recordings(downloads / "timpani", "*.flac")
        yield from _recordings(share / "sonic-pi", "*.flac")

    sources: Sources = {
        "readers": lambda: _recordings(downloads / "Voice-Age/LibriSpeech/train-clean-5", "*.flac"),
        "voices": lambda: _recordings(data / "voices", "*.opus"),
        "learners": lambda: _recordings(downloads / "speechocean762/WAVE", "*.WAV"),
        "studio": studio_voices,
        "places": lambda: (_decoded(path.read_bytes()) for path in _files(data / "scene", "*.opus")),
        **_real_sounds(data / "sounds"),
        "music": music,
        "low-notes": low_notes,
        "responses": lambda: _responses(downloads / "IR-Library/Rooms"),
        "band": lambda: scenes.band(np.random.default_rng(1), 150).reshape(150, -1),
        "engines": lambda: _generated(scenes.engine, 600),
        "knocks": lambda: _generated(scenes.knocks, 100),
        "booms": lambda: _generated(scenes.booms, 200),
        "calls": lambda: _generated(scenes.calls, 100),
        "rooms": lambda: _generated(scenes.room_tone, 200),
        "iks": lambda: [load_channels(data / "wind/iks.flac")],
        "phone": lambda: [load_channels(data / "wind/phone.flac")],
        "zoom-h1": lambda: [load_channels(data / "wind/zoom-h1.flac")],
        "svanstrom": lambda: [load_channels(data / "gusts/svanstrom.flac")],
        "wind": lambda: _synthetic_wind(renderer, 3000),
    }
    return _cached(sources, folder)


def field_pools(windy: Path, teacher: Callable[[Samples], Samples], folder: Path) -> dict[str, Pool]:
    """Windy recordings that have no reference, split by a teacher. The rows are the wind's, then the rest's."""

    def split(held_out: bool, stereo: bool) -> Iterator[Samples]:
        for path in _files(windy, "*.opus"):
            if path.name.startswith(RESERVED_FOLDS) or any(n in path.name for n in HELD_OUT_RECORDISTS) != held_out:
                continue
            clip = load_channels(path)
            if _is_stereo(clip) == stereo:
                clip = clip if stereo else clip[:1]
                wind = teacher(clip)
                yield np.concatenate([wind, clip - wind])

    sources: Sources = {
        "field": lambda: split(held_out=False, stereo=False),
        "stereo-field": lambda: split(held_out=False, stereo=True),
        "held-out-field": lambda: split(held_out=True, stereo=False),
    }
    return _cached(sources, folder)
