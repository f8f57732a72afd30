"""What bench.timing works on, made when it is first asked for. Nothing was tuned to any of it."""

import os
from collections.abc import Callable
from pathlib import Path

import numpy as np
import soundfile as sf

from bench.common import LEEWARD, run

WORK = Path("build/bench/timing")
SECOND, MINUTES, HOURS, CLIPS = SIZES = ("1 s", "10 min", "2 h", "2,000 clips")
LAYOUTS = {"mono": 1, "stereo": 2, "5.1": 6}
CLIP_COUNT = 2000


def ffmpeg(*arguments: object) -> list[object]:
    return ["ffmpeg", "-v", "error", "-nostdin", "-y", *arguments]


def aac(layout: str) -> list[object]:
    return ["-c:v", "copy", "-b:a", 96000 * LAYOUTS[layout]]


def made(name: str, make: Callable[[Path], object]) -> Path:
    path = WORK / name
    if not path.exists():
        partial = path.with_stem("partial-" + path.stem)
        run("rm", "-rf", partial)
        make(partial)
        partial.rename(path)
    return path


def with_wind(source: Path, path: Path, snr: int) -> None:
    run(LEEWARD, "mix", source, "--noise", "wind", "--snr", snr, "--seed", 2027, "-o", path)


class Inputs:
    def __init__(self, data: Path) -> None:
        self.data = data
        self.lexicon = data / "an4/an4.dic"
        WORK.mkdir(parents=True, exist_ok=True)

    def field(self, size: str, kind: str = "WAV", layout: str = "mono", windy: bool = True) -> Path:
        """VCTK at 48 kHz, in other synthetic wind on each channel. MP4 has H.264 at 2 Mbit/s too."""
        extension = f".{kind.lower()}"

        def make(path: Path) -> None:
            if size == HOURS:  # a FLAC that is copied keeps the first loop's length in its header
                copy = [] if kind == "FLAC" else ["-c", "copy"]
                run(*ffmpeg("-stream_loop", 11, "-i", self.field(MINUTES, kind, layout), *copy, path))
            elif size == CLIPS:
                path.mkdir()
                for i in range(CLIP_COUNT):
                    if i < 10:
                        self._cut(layout, 7 * i, 1, path / f"{i}{extension}")
                    else:
                        os.link(path / f"{i % 10}{extension}", path / f"{i}{extension}")
            else:
                self._cut(layout, 0, 1 if size == SECOND else 600, path, windy)

        return made(
            f"{size} {layout.replace('.', '')}{'' if windy else ' calm'}"
            + (f" {kind}" if size == CLIPS else extension),
            make,
        )

    def _cut(self, layout: str, start: int, length: int, path: Path, windy: bool = True) -> None:
        def make_sound(source: Path) -> None:
            speech = np.concatenate([sf.read(file)[0] for file in sorted((self.data / "fullband").iterdir())])
            channel = np.resize((speech * 4096).astype(np.int16), 600 * 48000)
            sf.write(WORK / "calm.wav", np.stack([np.roll(channel, 9 * i) for i in range(LAYOUTS[layout])], 1), 48000)
            if windy:
                with_wind(WORK / "calm.wav", source, 0)
            else:
                (WORK / "calm.wav").rename(source)

        sound = ["-ss", start, "-i", made(f"source {LAYOUTS[layout]} {windy}.wav", make_sound)]
        if path.suffix == ".mp4":
            pattern = ffmpeg("-f", "lavfi", "-i", "testsrc2=s=640x360:r=30:d=2", "-c:v", "libx264", "-b:v", "2M")
            picture = made("picture.mp4", lambda path: run(*pattern, path))
            sound = ["-stream_loop", -1, "-i", picture, *sound, *aac(layout), "-aac_coder", "fast"]
        run(*ffmpeg(*sound, "-t", length, path))

    def speech(self, size: str) -> Path:
        """AN4 in wind, with its text: as clips of about 3 s, or joined into one recording."""
        lines = [line.split() for line in (self.data / "an4/train/text").read_text().splitlines()]

        def make(path: Path) -> None:
            calm, text = WORK / "calm", []
            run("rm", "-rf", calm)
            calm.mkdir()
            audio = {id: sf.read(self.data / f"an4/train/{id}.opus", dtype="int16")[0] // 2 for id, *_ in lines}
            if size == CLIPS:
                for i, (id, *words) in enumerate((3 * lines)[:CLIP_COUNT]):
                    sf.write(calm / f"{i}.wav", audio[id], 16000)
                    text.append(f"{i} {' '.join(words)}\n")
            else:
                room, parts, said = {SECOND: 1, MINUTES: 600, HOURS: 7200}[size] * 16000, [], []
                for id, *words in 4 * lines:
                    if len(audio[id]) <= room:
                        room -= len(audio[id])
                        parts.append(audio[id])
                        said += words
                sf.write(calm / "all.wav", np.concatenate([*parts, np.zeros(room, np.int16)]), 16000)
                text.append(f"all {' '.join(said)}\n")
            (calm / "text").write_text("".join(text))
            with_wind(calm, path, 10)

        return made(f"{size} speech", make)

    def model(self) -> Path:
        return made(
            "an4.model", lambda path: run(LEEWARD, "train", self.speech(CLIPS), "--lexicon", self.lexicon, "-o", path)
        )

    def hypotheses(self, size: str) -> list[Path]:
        def heard(member: str) -> Path:
            command = [LEEWARD, "recognize", self.model(), self.speech(size), "--only", member, "--draws", 1]
            return made(f"{size} {member}.ctm", lambda path: run(*command, "-o", path))

        return [heard(member) for member in ("none", "talker", "steady")]
