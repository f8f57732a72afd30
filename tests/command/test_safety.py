"""Bad input gets a clear error, and nothing is ever lost."""

import select
import shutil
import socket
from pathlib import Path

import numpy as np
import pytest
import soundfile as sf
from tools import fails, ffmpeg, files_here, leeward, refused_every_way


@pytest.mark.parametrize(
    "name", ["a.wav", "rf64.wav", "a.w64", "a.caf", "a.aiff", "a.flac", "a.mp3", "a.m4a", "a.mka", "a.opus", "a.ogg"]
)
def test_a_truncated_file_is_refused_by_name(windy, name):
    ffmpeg("-i", windy, "-movflags", "+faststart", "-rf64", "always" if "rf64" in name else "never", name)
    whole = Path(name).read_bytes()
    Path(name).write_bytes(whole[: len(whole) * 2 // 3])
    message = refused_every_way(name)
    assert name in message
    assert "truncated" in message or "damaged" in message


@pytest.mark.parametrize("name", ["a.flac", "a.opus", "a.m4a"])
def test_damage_in_the_middle_is_refused(windy, name):
    ffmpeg("-i", windy, name)
    data = bytearray(Path(name).read_bytes())
    data[len(data) // 2 : len(data) // 2 + 3000] = np.random.default_rng(0).bytes(3000)
    Path(name).write_bytes(data)
    assert f"{name}: is " in refused_every_way(name)


def test_other_bad_input_is_refused_by_name(windy):
    sf.write("nan.wav", np.array([0, np.nan, 0]), 16000, "FLOAT")
    sf.write("slow.wav", np.zeros(100), 4000)
    ffmpeg("-f", "lavfi", "-i", "testsrc=s=64x64:d=0.2", "mute.mp4")
    Path("empty.wav").touch()
    shutil.copy(windy, "other.wav")
    Path("list.m3u8").write_text("#EXTM3U\n#EXT-X-TARGETDURATION:4\n#EXTINF:4,\nother.wav\n#EXT-X-ENDLIST\n")
    Path("list.ffconcat").write_text("ffconcat version 1.0\nfile other.wav\n")
    causes = {"nan.wav": "NaN", "slow.wav": "4000 Hz", "mute.mp4": "no audio", "missing.wav": "No such file"}
    for name in (*causes, "empty.wav", "list.m3u8", "list.ffconcat"):
        message = refused_every_way(name)
        assert name in message
        assert causes.get(name, "cannot be read") in message


@pytest.mark.parametrize(
    "options",
    [
        "--method none",
        "--limit -3",
        "--limit nan",
        "--threads 0",
        "--live --method nnsc",
        "--method net --iterations 5",
        "--what",
    ],
)
def test_a_wrong_call_exits_with_2(windy, options):
    assert fails("clean", windy, "-o", "out.wav", *options.split(), status=2)
    assert files_here() == []


def test_nothing_is_overwritten_by_accident(windy):
    shutil.copy(windy, "in.wav")
    Path("link.wav").symlink_to("in.wav")
    Path("out.wav").write_text("earlier")
    assert "--force" in refused_every_way("in.wav", "out.wav")
    assert "never overwritten" in refused_every_way("in.wav", "in.wav", force=True)
    for outputs in (
        ["-o", "link.wav"],
        ["--removed", "in.wav"],
        ["-o", "out.wav", "--removed", "./out.wav"],
    ):
        assert fails("clean", "in.wav", "--force", *outputs)
    assert Path("in.wav").read_bytes() == windy.read_bytes()
    assert Path("out.wav").read_text() == "earlier"
    leeward("clean", "in.wav", "-o", "out.wav", "--force")
    assert sf.info("out.wav").frames == sf.info("in.wav").frames


def test_a_playlist_opens_nothing_on_the_network():
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = f"http://127.0.0.1:{server.getsockname()[1]}/a.ts"
        Path("list.m3u8").write_text(f"#EXTM3U\n#EXT-X-TARGETDURATION:4\n#EXTINF:4,\n{address}\n#EXT-X-ENDLIST\n")
        assert "list.m3u8" in fails("clean", "list.m3u8", "-o", "out.wav", timeout=20)
        assert "No such file" in fails("clean", address, "-o", "out.wav", timeout=20)
        assert select.select([server], [], [], 0)[0] == []


def test_a_folder_keeps_its_tree_goes_on_after_a_failure_and_resumes(windy):
    Path("card/day 1").mkdir(parents=True)
    ffmpeg("-i", windy, "card/day 1/a.flac")
    shutil.copy(windy, "card/b.WAV")
    Path("card/notes.txt").write_text("notes")
    Path("card/broken.mp4").write_text("not a film")
    assert "card/broken.mp4" in fails("clean", "card/")
    made = [name for name in files_here() if name.startswith("card.clean")]
    assert made == ["card.clean/b.WAV", "card.clean/day 1/a.flac", "card.clean/notes.txt"]
    leeward("clean", "card/b.WAV", "-o", "alone.wav")
    assert Path("card.clean/b.WAV").read_bytes() == Path("alone.wav").read_bytes()

    Path("card/broken.mp4").unlink()
    Path("card.clean/b.WAV").unlink()
    finished = Path("card.clean/day 1/a.flac").stat().st_ino
    leeward("clean", "card")
    assert Path("card.clean/b.WAV").read_bytes() == Path("alone.wav").read_bytes()
    assert Path("card.clean/day 1/a.flac").stat().st_ino == finished


def test_an_output_folder_inside_the_input_is_not_cleaned_again(windy):
    shutil.copy(windy, "a.wav")
    for _ in range(2):
        leeward("clean", ".", "-o", "done", "--removed", "wind/")
    assert files_here() == ["a.wav", "done/a.wav", "wind/a.wav"]
    assert "never overwritten" in fails("clean", ".", "-o", Path.cwd(), "--force")
