"""Runs the examples in the docs. Those that start with `make` are the tests themselves, or the benchmarks."""

import re
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
import soundfile as sf
from tools import ROOT, ffmpeg, run

BLOCK = re.compile(r"^```(sh|python|c|cpp)\n(?!make )(.*?)^```", re.MULTILINE | re.DOTALL)
PAGES = [page for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))) if BLOCK.search(page.read_text())]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page, installed, speech, windy, spoken):
    Path("card").mkdir()
    for source, name in (
        (speech, "speech.wav"),
        (windy, "ridge.wav"),
        (windy, "card/clip.wav"),
        (spoken / "lexicon", "lexicon"),
    ):
        shutil.copy(source, name)
    for corpus in ("train", "test"):
        Path(corpus).symlink_to(spoken / corpus)
    if "-o digits.model" not in page.read_text():
        shutil.copy(spoken / "plain", "digits.model")
    ffmpeg("-f", "lavfi", "-i", "testsrc=d=4:s=64x48:r=5", "-i", windy, "ridge.mp4")
    sf.write("fan.wav", np.random.default_rng(0).normal(0, 0.1, 32000), 8000)
    for language, code in BLOCK.findall(page.read_text()):
        Path(f"example.{language}").write_text(code)
        build = "-o example $(pkg-config --cflags --libs leeward) && ./example"
        commands = {
            "sh": "bash -eo pipefail example.sh",
            "python": f"{sys.executable} example.python",
            "c": f"cc example.c {build}",
            "cpp": f"c++ -std=c++20 example.cpp {build}",
        }
        run("bash", "-c", commands[language], env=installed)


def test_links_lead_somewhere():
    for page in (ROOT / "README.md", *ROOT.glob("docs/*.md")):
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"
