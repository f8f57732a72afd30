"""Takes wind out of recordings, and recognises speech in noise.

Arrays are laid out as soundfile has them: (frames,) or (frames, channels). A function's keyword options are those of
the command of the same name, with `_` for `-`. A wrong call raises ValueError, and a failed job RuntimeError.
"""

from leeward import _core
from leeward._speech import Mask, Model, Word, align, recognize, rover, score, train
from leeward._wind import Dictionary, Stream, clean, clean_file, compare, detect, learn, mix

__version__ = _core.version
__all__ = [
    "Dictionary",
    "Mask",
    "Model",
    "Stream",
    "Word",
    "align",
    "clean",
    "clean_file",
    "compare",
    "detect",
    "learn",
    "mix",
    "recognize",
    "rover",
    "score",
    "train",
]
