"""What FFmpeg builds anew keeps its sound and its times, and what it loses is named."""

import struct
import subprocess
from pathlib import Path

import numpy as np
import pytest
import soundfile as sf
from containers import assert_same_but_sound, assert_same_sound, film, packets, renew
from scipy import signal
from tools import LEEWARD, decode, fails, ffmpeg, lag, leeward, probe, run


def codecs(path):
    return [stream["codec_name"] for stream in probe(path)["streams"]]


def test_blu_ray_pcm_stays_in_m2ts(gust):
    source = film(gust, "00002.MTS", "-c:a pcm_bluray -ac 2 -mpegts_m2ts_mode 1 -f mpegts")
    output = renew(source)
    assert set(output.read_bytes()[4::192]) == {0x47}
    assert codecs(output) == ["h264", "pcm_bluray"]
    assert packets(output, "v") == packets(source, "v")
    assert packets(output, "a", "pts")[0] == packets(source, "a", "pts")[0]
    assert_same_sound(source, output)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.avi", "-c:a libmp3lame"),
        ("a.flv", "-c:a aac"),
        ("a.ts", "-c:a aac"),
        ("a.mkv", "-c:a libvorbis"),
        ("a.wmv", "-c:v wmv2 -c:a wmav2"),
    ],
)
def test_as_many_samples_come_out(gust, name, options):
    source = film(gust, name, options)
    output = renew(source)
    assert packets(output, "v") == packets(source, "v")
    assert_same_sound(source, output)


@pytest.mark.parametrize(("name", "other"), [("a.opus", "b.mp3"), ("a.wma", "b.wma"), ("a.mp3", "b.opus")])
def test_as_many_samples_come_out_of_sound_alone(gust, name, other):
    ffmpeg("-i", gust, name)
    leeward("clean", name, "-o", other, "--method", "wiener", "--strength", 0.2, "--only", "0-")
    assert_same_sound(name, other)


def test_a_containers_own_aspect_stays(gust):
    ffmpeg("-i", film(gust, "plain.mp4"), "-c", "copy", "-aspect", "16:9", "a.mkv")
    assert_same_but_sound("a.mkv", renew("a.mkv"))


@pytest.mark.parametrize(
    ("name", "options", "other", "codec"),
    [
        ("a.mp4", "", "b.ts", "aac"),
        ("a.mov", "-c:a pcm_s16le", "b.mp4", "alac"),
        ("a.m2ts", "-c:a pcm_bluray -ac 2", "b.mkv", "flac"),
    ],
)
def test_another_container_keeps_the_picture_and_lossless_sound_lossless(gust, name, options, other, codec):
    leeward("clean", film(gust, name, options), "-o", other, "--method", "wiener", "--strength", 0.2)
    assert codecs(other) == ["h264", codec]
    assert len(packets(other, "v")) == len(packets(name, "v"))
    assert len(decode(other)) >= len(decode(name))


def test_what_does_not_survive_is_named(gust):
    Path("c.txt").write_text(";FFMETADATA1\n[CHAPTER]\nTIMEBASE=1/10\nSTART=0\nEND=9\ntitle=Up\n")
    ffmpeg("-i", gust, "-i", "c.txt", "-metadata", "MOOD=calm", "-write_crc32", 0, "a.mka")
    Path("a.mka").write_bytes(Path("a.mka").read_bytes().replace(b"\x43\x7c\x83und", b"\x43\x7c\x83fra"))
    renew("a.mka", says="1 of 1 ChapLanguage")
    said = leeward("clean", "a.mka", "-o", "a.au", "--method", "wiener").stderr.decode()
    assert "1 of 1 chapters" in said
    assert "MOOD" in said

    avi = film(gust, "a.avi", "-c:a pcm_s16le").read_bytes()
    at = avi.rindex(b"JUNK", 0, avi.index(b"movi"))
    date = b"IDIT" + struct.pack("<I", 26) + b"Mon Mar 10 15:04:43 2003\n\0"
    rest = struct.pack("<4sI", b"JUNK", struct.unpack_from("<I", avi, at + 4)[0] - len(date))
    Path("a.avi").write_bytes(avi[:at] + date + rest + avi[at + len(date) + 8 :])
    renew("a.avi", says="creation_time")
    renew(film(gust, "a.mxf", "-c:v mpeg2video"), says="material_package_umid")


def test_a_browsers_recording_is_cleaned_up_to_its_cut(windy):
    live = ffmpeg("-i", windy, "-c:a", "libopus", "-live", 1, "-f", "webm", "-")
    Path("a.webm").write_bytes(live[: len(live) * 2 // 3])
    assert_same_sound("a.webm", renew("a.webm", says="cut short"))


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.flv", "-c:a aac"),
        ("a.wmv", "-c:v wmv2 -c:a wmav2"),
        ("a.avi", "-c:a libmp3lame"),
        ("b.avi", "-c:a pcm_s16le"),
        ("a.mxf", "-c:v mpeg2video -ar 48000"),
    ],
)
def test_a_hole_is_refused_by_name(windy, name, options):
    data = bytearray(film(windy, name, options, seconds=4).read_bytes())
    start = len(data) * 11 // 20
    data[start : start + 8192] = bytes(8192)
    Path(name).write_bytes(data)
    assert f"{name}: is " in fails("clean", name, "--method", "wiener")


def test_ambisonic_opus_stays_ambisonic(gust):
    ffmpeg("-i", gust, "-af", "pan=4c|c0=c0|c1=0.5*c0|c2=0.3*c0|c3=0.1*c0", "-mapping_family", 2, "a.opus")
    output = renew("a.opus")
    assert output.read_bytes()[28 + 18] == 2
    for channel in (0, 3):
        assert_same_sound("a.opus", output, channel=channel)


def test_what_ffmpeg_cannot_do_is_told_with_its_cure(gust):
    Path("a.amr").write_bytes(b"#!AMR\n" + b"".join(b"\x3c" + np.random.default_rng(i).bytes(31) for i in range(50)))
    run("sox", gust, "-b", 32, "-e", "signed", "a.wav")
    run("flac", "a.wav")
    for name, cure in (("a.amr", "-o NAME.flac"), ("a.flac", "flac -d")):
        result = subprocess.run([LEEWARD, "clean", name, "--only", "0-"], capture_output=True, check=False)
        if result.returncode == 0:  # this FFmpeg can
            assert codecs(Path(name).with_stem("a.clean")) == codecs(name)
        else:
            assert cure in result.stderr.decode()
    leeward("clean", "a.amr", "-o", "amr.flac")
    assert sf.info("amr.flac").frames == 8000


@pytest.mark.parametrize("name", ["a.mp3", "a.m4a", "a.ac3"])
def test_the_treble_stays(gust, name):
    samples = sf.read(gust)[0]
    sf.write("in.wav", samples + 0.02 * np.sin(2 * np.pi * 19000 * np.arange(len(samples)) / 48000), 48000)
    ffmpeg("-i", "in.wav", "-ac", 2, "-b:a", "128k", "-cutoff", 20000, name)
    above = signal.butter(8, 18000, "high", fs=48000, output="sos")
    old, new = (signal.sosfilt(above, decode(path)).std() for path in (name, renew(name)))
    assert old > 0.005
    assert new == pytest.approx(old, rel=0.15)


@pytest.mark.parametrize("name", ["a.mp3", "a.m4a"])
def test_what_is_removed_lines_up_with_a_lossy_input(gust, name):
    ffmpeg("-i", gust, "-b:a", "256k", name)
    old, new = decode(name), decode(renew(name, "--removed", "wind.wav"))
    wind = sf.read("wind.wav")[0]
    assert len(wind) == len(old)
    assert lag(old - new, wind) == 0


def test_500_khz_is_cleaned(gust):
    ffmpeg("-i", gust, "-t", 0.6, "-ar", 500000, "a.wav")
    assert_same_sound("a.wav", renew("a.wav"))
