"""The keyword options, with their types. `leeward COMMAND --help` describes each, and a test holds these to it."""

import os
import sys
from collections.abc import Sequence
from typing import Literal, TypedDict

if sys.version_info >= (3, 11):
    from typing import Unpack as Unpack
else:
    from typing_extensions import Unpack as Unpack

PathLike = str | os.PathLike[str]
# (start, end) in seconds; text such as "12-15,1:02-1:10"; or a file of labels.
Time = tuple[float, float] | PathLike


class Threads(TypedDict, total=False):
    threads: int


class Learning(Threads, total=False):
    gamma: float
    dictionary_sparsity: float
    wind_atoms: int
    iterations: int
    tolerance: float
    seed: int


class CleanOptions(Learning, total=False):
    method: Literal["net", "nnsc", "paper", "subtract", "wiener"]
    live: bool
    strength: float
    limit: float
    sensitivity: float
    only: Time | Sequence[Time]
    keep: Time | Sequence[Time]
    channels: Literal["together", "apart"]
    for_: Literal["listening", "asr"]
    speech_atoms: int
    speech_sparsity: float
    wind_sparsity: float


class CleanFileOptions(CleanOptions, total=False):
    force: bool
    oracle: PathLike
    removed: PathLike
    report: PathLike
    part: str


class LearnOptions(Learning, total=False):
    span: Time


class DetectOptions(Threads, total=False):
    sensitivity: float
    labels: PathLike
    force: bool


class MixOptions(Threads, total=False):
    seed: int
    force: bool
    part: str


class Controls(TypedDict, total=False):
    strength: float
    limit: float
    sensitivity: float
    listen_to_removed: bool


class TrainOptions(Threads, total=False):
    mask: str | Sequence[str]
    multi_style: bool
    sounds: PathLike
    context: Literal["triphone", "none"]
    gaussians: int
    states: int
    seed: int
    force: bool


class Hearing(Threads, total=False):
    phones: bool
    lexicon: PathLike
    only: str
    no_mask: bool
    draws: int


class AlignOptions(Hearing, total=False):
    text: PathLike
    output: PathLike
    format: Literal["ctm", "textgrid", "srt", "vtt", "json", "txt", "trn"]
    force: bool


class RecognizeOptions(Hearing, total=False):
    lm: PathLike
    lm_scale: float
    penalty: float
    beam: float
    no_adapt: bool
    bigram: bool


class RoverOptions(Threads, total=False):
    align: Literal["words", "time"]
    vote: Literal["count", "confidence", "max-confidence"]
    alpha: float
    null_confidence: float


class ScoreOptions(Threads, total=False):
    phones: bool
    lexicon: PathLike
