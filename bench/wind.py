"""Prints the tables of docs/results.md: quality on the development set, and speed."""

import argparse
import importlib
import sys
from pathlib import Path
from types import ModuleType

import numpy as np
import soundfile as sf

from bench import detection, speed
from bench.cleaners import METHODS, PEERS, Cleaner, leeward, on_samples
from bench.common import LEEWARD, run, seconds, table
from training.signals import RATE, load

WORK = Path("build/bench")
OUTPUT = WORK / "out.wav"
TABLES = ("field", "wind", "unheard", "speed", "numpy", "callback", "detect")


def seconds_to_clean(cleaner: Cleaner, source: Path) -> float:
    OUTPUT.unlink(missing_ok=True)
    return seconds(cleaner, source, OUTPUT)


def clean_all(name: str, cleaner: Cleaner, test_set: Path) -> Path:
    """A peer's outputs are kept between runs."""
    outputs = test_set / "outputs" / name
    outputs.mkdir(parents=True, exist_ok=True)
    for noisy in sorted((test_set / "noisy").iterdir()):
        if name in METHODS or not (outputs / noisy.name).exists():
            cleaner(noisy, outputs / noisy.name)
    return outputs


def wind_table(cleaners: dict[str, Cleaner], windset: ModuleType, test_set: Path) -> None:
    rows = []
    for name, cleaner in cleaners.items():
        scores = windset.score(test_set, clean_all(name, cleaner, test_set))
        speech = "{si_sdr:.2f} / {pesq:.2f} / {estoi:.3f}".format(**scores["speech"])
        others = (scores["clipped"]["si_sdr"], scores["scene"]["si_sdr"], scores["calm"]["snr"])
        rows.append([name, speech, *(f"{value:.1f}" for value in others)])
    print(table(["", "speech", "clipped", "scene", "calm"], rows), flush=True)


def field_table(cleaners: dict[str, Cleaner], fieldset: ModuleType, test_set: Path) -> None:
    columns = {
        "harmed %": "{spared[harmed]:.1f}",
        "identical %": "{spared[identical]:.0f}",
        "caught %": "{caught[share]:.0f}",
        "sounds": "{sounds[snr]:.1f}",
        "voice": "{voice[snr]:.1f}",
        "camera": "{camera[snr]:.1f}",
        "stereo / PESQ / image": "{stereo[snr]:.1f} / {stereo[pesq]:.2f} / {stereo[image]:.2f}",
        "lopsided": "{lopsided[snr]:.1f}",
    }
    rows = []
    for name, cleaner in cleaners.items():
        scores = fieldset.score(test_set, clean_all(name, cleaner, test_set))
        rows.append([name, *(cell.format(**scores) for cell in columns.values())])
    print(table(["", *columns], rows), flush=True)


def make_sets(windset: ModuleType, fieldset: ModuleType, dev: Path) -> None:
    """`unheard` is the wind set, with the wind of microphones that training has nothing from."""
    sources = WORK / "unheard sources"
    sources.mkdir(parents=True, exist_ok=True)
    for name, folder in {"speech": "speech", "scene": "scene", "wind": "gusts"}.items():
        (sources / name).unlink(missing_ok=True)
        (sources / name).symlink_to((dev / folder).resolve())
    windset.make(dev, WORK / "wind")
    windset.make(sources, WORK / "unheard")
    fieldset.make(dev, WORK / "field")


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
    windset, fieldset, reference = map(importlib.import_module, ("windset", "fieldset", "nnsc_reference"))
    data, tables = arguments.shared / "data", arguments.tables or TABLES
    cleaners = PEERS | {name: leeward(*options) for name, options in METHODS.items()}
    cleaners = {name: cleaners[name] for name in arguments.only or cleaners}
    if not (WORK / "field").exists():
        make_sets(windset, fieldset, data / "dev")
    if "callback" in tables:
        print(run(LEEWARD.with_name("bench_live")), flush=True)
    if "detect" in tables:
        detection.measure(WORK / "wind", data)
    if "field" in tables:
        field_table(cleaners, fieldset, WORK / "field")
    for name in ("wind", "unheard"):
        if name in tables:
            wind_table(cleaners, windset, WORK / name)
    if "speed" in tables:
        speed.measure(data, WORK)
    if "numpy" in tables:
        against_numpy(reference, windset, data)


if __name__ == "__main__":
    main()
