"""Prints the tables of docs/results.md: quality on the development set, and speed."""

import argparse
import importlib
import sys
from pathlib import Path
from types import ModuleType

import numpy as np
import soundfile as sf

from bench import detection, extra_cases
from bench.cleaners import METHODS, PEERS, Cleaner, leeward, on_samples
from bench.common import LEEWARD, run, seconds, table
from training.signals import RATE, load

WORK = Path("build/bench")
OUTPUT = WORK / "out.wav"
REPEATS = 3
TABLES = ("quality", "speed", "numpy", "callback", "detect")


def seconds_to_clean(cleaner: Cleaner, source: Path) -> float:
    OUTPUT.unlink(missing_ok=True)
    return seconds(cleaner, source, OUTPUT)


def best_seconds(cleaner: Cleaner, source: Path) -> float:
    times: list[float] = []
    while len(times) < REPEATS and sum(times) < 10:
        times.append(seconds_to_clean(cleaner, source))
    return min(times)


def clean_all(name: str, cleaner: Cleaner, test_set: Path) -> Path:
    """A peer's outputs are kept between runs."""
    outputs = test_set / "outputs" / name
    outputs.mkdir(parents=True, exist_ok=True)
    for noisy in sorted((test_set / "noisy").iterdir()):
        if name in METHODS or not (outputs / noisy.name).exists():
            cleaner(noisy, outputs / noisy.name)
    return outputs


def quality(cleaners: dict[str, Cleaner], windset: ModuleType, data: Path) -> None:
    rows, extras = [], {}
    for name, cleaner in cleaners.items():
        scores = windset.score(WORK / "dev", clean_all(name, cleaner, WORK / "dev"))
        speech = "{si_sdr:.2f} / {pesq:.2f} / {estoi:.3f}".format(**scores["speech"])
        others = (scores["clipped"]["si_sdr"], scores["scene"]["si_sdr"], scores["calm"]["snr"])
        rows.append([name, speech, *(f"{value:.1f}" for value in others)])
        extras[name] = extra_cases.score(WORK / "extra", clean_all(name, cleaner, WORK / "extra"))
    print(table(["", "speech", "clipped", "scene", "calm"], rows))
    rows = [[name, *(f"{v:.1f}" for v in row.values())] for name, row in extras.items()]
    print(table(["", *next(iter(extras.values()))], rows), flush=True)


def speed(cleaners: dict[str, Cleaner], data: Path) -> None:
    """On full-band speech in synthetic wind, which nothing was tuned to."""
    speech = np.concatenate([sf.read(path)[0] for path in sorted((data / "fullband").iterdir())])

    def times_real_time(cleaner: Cleaner, length: int) -> str:
        source = WORK / f"windy-{length}.wav"
        if not source.exists():
            sf.write(WORK / "calm.wav", np.resize(speech, length * 48000) / 8, 48000, "PCM_16")
            run(LEEWARD, "mix", WORK / "calm.wav", "--noise", "wind", "--snr", 0, "--seed", 6, "-o", source)
        return f"{length / best_seconds(cleaner, source):.0f}"

    rows = []
    for name, cleaner in cleaners.items():
        if name != "untouched":
            two = times_real_time(leeward(*METHODS[name], threads=2), 300) if name in METHODS else ""
            rows.append([name, times_real_time(cleaner, 5), times_real_time(cleaner, 300), two])
    print(table(["", "5 s, one core", "5 min, one core", "5 min, two cores"], rows), flush=True)


def against_numpy(reference: ModuleType, windset: ModuleType, data: Path) -> None:
    """`paper` and the NumPy baseline, both with 500 iterations and a dictionary from the same wind."""
    known, unknown = (windset.above(load(data / part / "wind/iks.flac"), 80) for part in ("train", "dev"))
    sf.write(WORK / "wind.wav", known[: 30 * RATE], RATE, "FLOAT")
    rule = ("--iterations", 500, "--tolerance", 0)
    run(LEEWARD, "learn", WORK / "wind.wav", "-o", WORK / "iks.dictionary", "-f", *rule)
    atoms = reference.learn(known[: 30 * RATE], 500)
    cleaners = {
        "NumPy": on_samples(lambda audio, _: reference.clean(audio, atoms, 500)),
        "paper": leeward("--method", "paper", "--dictionary", WORK / "iks.dictionary", *rule),
    }
    readers = [load(min(reader.rglob("*.flac")))[: 7 * RATE] for reader in sorted((data / "dev/speech").iterdir())[:8]]
    rows = []
    for name, cleaner in cleaners.items():
        rng, spent, snrs = np.random.default_rng(0), 0.0, np.zeros(3)
        for wanted in readers:
            wind = windset.excerpt(unknown, len(wanted), rng)
            for i, snr in enumerate((0, 3, 6)):
                sf.write(WORK / "in.wav", wanted + wind * wanted.std() / wind.std() * 10 ** (-snr / 20), RATE, "FLOAT")
                spent += seconds_to_clean(cleaner, WORK / "in.wav")
                snrs[i] += windset.ratio_db(wanted, load(OUTPUT) - wanted) / len(readers)
        rows.append([name, *(f"{snr:.2f}" for snr in snrs), f"{3 * sum(map(len, readers)) / RATE / spent:.1f}"])
    print(table(["", "from 0 dB", "from 3 dB", "from 6 dB", "times real time"], rows))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path, help="has data/ and tools/")
    parser.add_argument("--tables", nargs="+", choices=TABLES)
    parser.add_argument("--only", nargs="+", choices=[*PEERS, *METHODS], help="these rows")
    arguments = parser.parse_args()
    sys.path.append(str(arguments.shared / "tools"))
    windset, reference = map(importlib.import_module, ("windset", "nnsc_reference"))
    data, tables = arguments.shared / "data", arguments.tables or TABLES
    cleaners = PEERS | {name: leeward(*options) for name, options in METHODS.items()}
    cleaners = {name: cleaners[name] for name in arguments.only or cleaners}
    WORK.mkdir(parents=True, exist_ok=True)
    if not (WORK / "extra").exists():
        windset.make(data / "dev", WORK / "dev")
        extra_cases.make(data, WORK / "extra")
    if "callback" in tables:
        print(run(LEEWARD.with_name("bench_live")), flush=True)
    if "detect" in tables:
        detection.measure(WORK / "dev", data)
    if "quality" in tables:
        quality(cleaners, windset, data)
    if "speed" in tables:
        speed(cleaners, data)
    if "numpy" in tables:
        against_numpy(reference, windset, data)


if __name__ == "__main__":
    main()
