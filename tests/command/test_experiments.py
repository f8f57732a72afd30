"""The quick size of each paper's experiments, on a data folder of Flite's voices and made-up noise."""

import re
import shutil
import sys

import digits
import numpy as np
import pytest
import soundfile as sf
from tools import ROOT, leeward, run


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    for name, numbers in {"train/speech": range(60), "dev/speech": range(1000, 1008)}.items():
        digits.write_corpus(folder / name, numbers)
        shutil.copytree(folder / name, folder / "an4" / name.split("/")[0].replace("dev", "test"))
    for name in ("lexicon", "noise", "train/wind", "dev/wind"):
        (folder / name).mkdir()
    for name in ("an4/an4.dic", "lexicon/cmudict-en-us.dict"):
        (folder / name).write_text(digits.lexicon())
    unigrams = "".join(f"-1 {word}\n" for word in ("<s>", "</s>", *digits.DIGITS))
    (folder / "an4/an4.lm").write_text(f"\\data\\\nngram 1=10\n\\1-grams:\n{unigrams}\\end\\\n")
    sf.write(folder / "hiss.flac", np.random.default_rng(0).normal(0, 0.001, 80000), 16000)
    for name in ("train/wind/iks", "dev/wind/iks", "noise/m109", "noise/machinegun"):
        leeward("mix", folder / "hiss.flac", "--noise", "wind", "--snr", -35, "-o", folder / f"{name}.flac")
    return folder


def reproduce(paper, data, work):
    command = (sys.executable, "-m", f"experiments.{paper}", data, "--quick", "--work", work)
    return run(*command, cwd=ROOT).stdout.decode()


def first_figure(report, row):
    return float(re.search(rf"^\| {row} \| (-?[\d.]+)", report, re.MULTILINE)[1])


def test_the_wind_paper(data, tmp_path):
    report = reproduce("wind", data, tmp_path)
    assert first_figure(report, "unprocessed") == 0
    assert first_figure(report, "default") > first_figure(report, "wiener") > 0
    assert len(list(tmp_path.glob("*/wind-[1-9]*.*g"))) == 4


def test_the_masking_paper_and_that_it_resumes(data, tmp_path):
    report = reproduce("masking", data, tmp_path)
    assert first_figure(report, "automatic") > first_figure(report, "baseline")
    assert len(list(tmp_path.glob("*/masking-*.*g"))) == 3
    model = tmp_path / "masking-quick/masks"
    trained = model.stat().st_mtime_ns
    for record in tmp_path.glob("*/steps/*m109*"):
        record.unlink()
    assert reproduce("masking", data, tmp_path) == report
    assert model.stat().st_mtime_ns == trained
