"""How well `detect` finds wind."""

from pathlib import Path

import leeward
import numpy as np
from numpy.typing import NDArray
from scipy import signal

from bench.common import table
from training.signals import RATE, Samples, load

FRAME = RATE // 10
WINDY_DB = -15


def _frame_powers(x: Samples) -> NDArray[np.float64]:
    audible = signal.sosfilt(signal.butter(2, 80, "high", fs=RATE, output="sos"), x)
    return np.asarray((audible[: len(x) // FRAME * FRAME].reshape(-1, FRAME) ** 2).mean(1))


def _flagged(audio: Samples) -> NDArray[np.bool_]:
    flags = np.zeros(len(audio) // FRAME, bool)
    for gust in leeward.detect(audio, RATE)[0]["gusts"]:
        flags[round(10 * gust["start"]) : round(10 * gust["end"])] = True
    return flags


def measure(dev_set: Path, data: Path) -> None:
    """A tenth of a second is windy if its true wind comes within 15 dB of the rest's mean."""
    rows = []
    for name, quieter_db in (("as mixed", 0), ("with the wind 15 dB down", 15)):
        truth, found = [], []
        for path in sorted((dev_set / "clean").iterdir()):
            if not path.name.startswith("clipped"):
                wanted = load(path)
                wind = (load(dev_set / "noisy" / path.name) - wanted) * np.float32(10 ** (-quieter_db / 20))
                truth += list(_frame_powers(wind) > _frame_powers(wanted).mean() * 10 ** (WINDY_DB / 10))
                found += list(_flagged(wanted + wind))
        hits = np.sum(np.array(truth) & found)
        rows.append([name, *(f"{100 * share:.1f}" for share in (np.mean(truth), hits / sum(found), hits / sum(truth)))])
    print(table(["dev mixtures", "windy frames, %", "precision, %", "recall, %"], rows))
    scenes = sorted([*(data / "dev/scene").iterdir(), *(data / "noise").glob("*.flac")])
    rows = [["frames flagged, %", *(f"{100 * _flagged(load(path)).mean():.1f}" for path in scenes)]]
    print(table(["no wind", *(path.stem for path in scenes)], rows), flush=True)
