"""Arrays and saved files, as the core takes them."""

import os
import tempfile
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from leeward._options import PathLike

Audio = NDArray[Any]
SavedType = TypeVar("SavedType", bound="Saved")
MOST_CHANNELS = 64


class Saved:
    """The bytes of one of Leeward's files. It pickles."""

    _largest: int

    def __init__(self, data: bytes) -> None:
        self.data = data

    def __reduce__(self) -> tuple[type, tuple[bytes]]:
        return type(self), (self.data,)

    @classmethod
    def load(cls: type[SavedType], path: PathLike) -> SavedType:
        """Reads a file that the command or `save` wrote."""
        if Path(path).stat().st_size > cls._largest:
            raise RuntimeError(f"{path}: is larger than the limit of {cls._largest >> 20} MiB")
        try:
            return cls(Path(path).read_bytes())
        except RuntimeError as error:
            raise RuntimeError(f"{path}: {error}") from None

    def save(self, path: PathLike) -> None:
        """Writes the file, which replaces any other only once it is whole."""
        with tempfile.TemporaryDirectory(prefix=".leeward-", dir=Path(path).parent) as folder:
            Path(folder, "whole").write_bytes(self.data)
            Path(folder, "whole").replace(path)


def integer_bits(samples: Audio) -> int:
    return 8 * samples.dtype.itemsize if samples.dtype.kind == "i" else 0


def as_floats(samples: Audio) -> NDArray[np.float32]:
    """Contiguous (frames, channels), with full scale at 1. It may be the same memory."""
    if samples.dtype.kind != "f" and integer_bits(samples) not in (16, 32):
        raise TypeError(f"samples are floats, int16 or int32, and not {samples.dtype}")
    if samples.ndim not in (1, 2) or (samples.ndim == 2 and not 0 < samples.shape[1] <= MOST_CHANNELS):
        raise ValueError(
            f"samples are (frames,) or (frames, channels), with 1 to {MOST_CHANNELS} channels; not {samples.shape}"
        )
    floats = np.ascontiguousarray(samples[:, None] if samples.ndim == 1 else samples, np.float32)
    if bits := integer_bits(samples):
        floats *= 2.0 ** (1 - bits)
    return floats


def like(samples: Audio, floats: NDArray[np.float32]) -> Audio:
    """The inverse of `as_floats`."""
    if bits := integer_bits(samples):
        limits = np.iinfo(samples.dtype)
        return (
            np.rint(floats * -float(limits.min), dtype=float)
            .clip(limits.min, 2 ** (bits - 1) - 1)
            .astype(samples.dtype)
            .reshape(samples.shape)
        )
    return floats.astype(samples.dtype, copy=False).reshape(samples.shape)


def name_and_array(audio: Audio | PathLike, rate: int | None) -> tuple[bytes, tuple[NDArray[np.float32], int] | None]:
    """A path alone; or the name "audio", and the samples with their rate."""
    if not isinstance(audio, np.ndarray):
        return os.fsencode(audio), None
    if rate is None:
        raise ValueError("an array needs its sample rate")
    return b"audio", (as_floats(audio), rate)
