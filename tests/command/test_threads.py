"""Every job that uses threads gives one thread's result. `make sanitize` runs these under ThreadSanitizer too."""

import shutil
from pathlib import Path

import digits
import pytest
from tools import ROOT, ffmpeg, leeward

MODEL = ROOT / "tests/fixtures/version-1.model"
JOBS = [
    "clean long.wav -o out/a.flac --removed out/b.wav",
    "clean long.wav -o out/a.wav --method subtract",
    "clean long.wav -o out/a.wav --method wiener",
    "clean two.mka -o out/a.mka --live --report out/page.html",
    "clean corpus -o out --method nnsc",
    "detect corpus",
    "learn two.mka -o out/dictionary --iterations 5",
    "mix two.mka -o out/a.mka --noise babble:corpus --snr 10",
    "mix corpus -o out --noise two.mka --snr 10",
    "compare corpus corpus",
    "train corpus --lexicon lexicon -o out/model --gaussians 1",
    "recognize model corpus",
    "recognize adapting long-speech",
    "align model corpus",
]


@pytest.fixture(scope="module")
def inputs(tmp_path_factory, gust):
    folder = tmp_path_factory.mktemp("threads")
    digits.write_corpus(folder / "corpus", range(4))
    (folder / "lexicon").write_text(digits.lexicon())
    shutil.copy(MODEL, folder / "model")
    shutil.copy(MODEL.with_name("version-2.model"), folder / "adapting")
    digits.write_corpus(folder / "long-speech", [0, *range(1, 49, 4)])
    ffmpeg("-stream_loop", 14, "-i", gust, "-ar", 8000, folder / "long.wav")
    ffmpeg("-i", gust, "-map", 0, "-map", 0, "-ac", 2, "-ar", 16000, "-c:a", "flac", folder / "two.mka")
    return folder


@pytest.mark.parametrize("job", JOBS)
def test_threads_change_nothing(inputs, job):
    shutil.copytree(inputs, ".", dirs_exist_ok=True)
    results = []
    for threads in (1, 3):
        Path("out").mkdir()
        printed = leeward(*job.split(), "--threads", threads).stdout
        results.append((printed, {path: path.read_bytes() for path in Path("out").rglob("*") if path.is_file()}))
        shutil.rmtree("out")
    assert any(results[0])
    assert results[0] == results[1]
