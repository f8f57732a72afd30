"""Cleaning, and the tools around it."""

import json
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from leeward import _core
from leeward._calls import Audio, PathLike, Saved, arguments, as_file, as_floats, integer_bits, like, run, scratch

# `clean` loads a dictionary that is given as a path for every clip.
_check_dictionary = lru_cache(maxsize=8)(_core.check_dictionary)


class Dictionary(Saved):
    """What `learn` makes of a noise."""

    _largest = _core.largest_dictionary

    def __init__(self, data: bytes) -> None:
        _check_dictionary(data)
        super().__init__(data)


@lru_cache(maxsize=8)
def _cleaner(flags: tuple[bytes, ...], dictionary: bytes | None) -> _core.Cleaner:
    if dictionary is None:
        return _core.Cleaner(flags)
    with scratch() as folder:
        (folder / "dictionary").write_bytes(dictionary)
        return _core.Cleaner([flags[0], b"--dictionary", bytes(folder / "dictionary"), *flags[1:]])


def clean(samples: Audio, rate: int, *, dictionary: Dictionary | PathLike | None = None, **options: object) -> Audio:
    """The samples without their wind, in the same shape and dtype, as the command would give them.

    The usual options are `limit` (dB), `strength` (0 to 1), `for_` ("listening" or "asr"), `method` and `live`.
    """
    if unfit := options.keys() & {"output", "removed", "report", "oracle"}:
        raise ValueError(f"{', '.join(unfit)} is for clean_file")
    if dictionary is not None and not isinstance(dictionary, Dictionary):
        dictionary = Dictionary.load(dictionary)
    samples = np.asarray(samples)
    floats = as_floats(samples)
    _cleaner(arguments("clean", ["-"], options), dictionary.data if dictionary else None).clean(
        floats, rate, integer_bits(samples)
    )
    return like(samples, floats)


def clean_file(
    source: PathLike,
    output: PathLike | None = None,
    *,
    dictionary: Dictionary | PathLike | None = None,
    **options: object,
) -> None:
    """Cleans an audio or video file, or a folder. Without `output`, it is NAME.clean.EXT beside the source."""
    with scratch() as folder:
        if isinstance(dictionary, Dictionary):
            dictionary.save(folder / "dictionary")
            dictionary = folder / "dictionary"
        run("clean", source, output=output, dictionary=dictionary, **options)


class Stream:
    """Cleans live audio, a block of any size at a time. The output is `latency` frames late."""

    def __init__(self, rate: int, channels: int = 1, **controls: float) -> None:
        self._stream = _core.Stream(rate, channels)
        self.latency: int = self._stream.latency()
        self.set(**controls)

    def set(self, **controls: float) -> None:
        """Glides to a new `strength` (0 to 1), `limit` (0 to 100 dB, where 100 is none) or `listen_to_removed`."""
        for number, (symbol, most) in enumerate(_core.controls):
            if symbol in controls:
                if not 0 <= controls[symbol] <= most:
                    raise ValueError(f"{symbol} is from 0 to {most:g}")
                self._stream.set(number, float(controls.pop(symbol)))
        if controls:
            raise ValueError(f"there is no control called {', '.join(controls)}")

    def process(self, samples: Audio) -> Audio:
        """The next block of output, in the shape and dtype of this block of input."""
        floats = as_floats(samples)
        self._stream.process(floats)
        return like(samples, floats)


def learn(noise: Audio | PathLike | list[PathLike], rate: int | None = None, **options: object) -> Dictionary:
    """A dictionary of any noise, from an array, a file, a folder or a list of paths."""
    with scratch() as folder:
        sources = noise if isinstance(noise, list) else [as_file(noise, rate, folder)]
        run("learn", *sources, output=folder / "dictionary", **options)
        return Dictionary.load(folder / "dictionary")


def detect(audio: Audio | PathLike, rate: int | None = None, **options: object) -> list[dict[str, Any]]:
    """For the array, or for each file: its `name`, `seconds`, `windy_seconds`, `level_db` and `gusts`."""
    with scratch() as folder:
        return list(json.loads(run("detect", as_file(audio, rate, folder), json=True, **options))["files"])


def mix(
    audio: Audio | PathLike,
    rate: int | None = None,
    *,
    noise: PathLike,
    snr: float,
    output: PathLike | None = None,
    **options: object,
) -> Audio | None:
    """Adds `white`, `wind`, `talker:FOLDER`, `babble:FOLDER` or a file's noise.

    An array comes back as an array; a file or folder goes to `output`.
    """
    with scratch() as folder:
        if not isinstance(audio, np.ndarray):
            run("mix", audio, noise=noise, snr=snr, output=output, **options)
            return None
        run("mix", as_file(audio, rate, folder), noise=noise, snr=snr, output=folder / "mixed.au", **options)
        data = Path(folder, "mixed.au").read_bytes()
        mixed = np.frombuffer(data, ">f4", offset=int.from_bytes(data[4:8], "big")).astype(np.float32)
        return like(audio, mixed / abs(mixed).max(initial=1) if integer_bits(audio) else mixed)


def compare(clean: PathLike, processed: PathLike) -> dict[str, Any]:
    """The `snr`, `segmental_snr` and `si_sdr` of a file or folder, in dB."""
    return dict(json.loads(run("compare", clean, processed, json=True)))
