from pathlib import Path

import numpy as np
import pytest
from tools import decode, ffmpeg, lag, leeward, probe

PICTURE = ("-f", "lavfi", "-i", "testsrc=s=96x64:r=25:d=4")


def picture(path):
    """Each packet's hash, and its time."""
    show = ("-select_streams", "V", "-show_data_hash", "md5", "-show_entries", "packet=data_hash,pts_time")
    packets = probe(path, *show)["packets"]
    return [p["data_hash"] for p in packets], np.array([float(p.get("pts_time", 0)) for p in packets])


def sound_start(path, track):
    frames = probe(path, "-select_streams", f"a:{track}", "-show_entries", "frame=pts_time")["frames"]
    return float(frames[0]["pts_time"])


def assert_cleaned_in_sync(before, after, tracks=1):
    (old_packets, old_times), (new_packets, new_times) = picture(before), picture(after)
    assert new_packets == old_packets
    shift = new_times[0] - old_times[0]
    assert abs(new_times - shift - old_times).max() <= 0.001
    for track in range(tracks):
        x, y = decode(before, track), decode(after, track)
        assert abs(sound_start(after, track) + lag(x, y) / 48000 - sound_start(before, track) - shift) <= 0.001001
        assert len(y) == len(x)
        assert y.var() < 0.8 * x.var()


@pytest.mark.parametrize("delay", [0, 0.5])
@pytest.mark.parametrize(
    ("extension", "codecs"),
    [
        ("mp4", "-c:v libx264 -c:a aac"),
        ("mov", "-c:v mjpeg -c:a pcm_s24le"),
        ("mkv", "-c:v libx264 -c:a aac"),
        ("mkv", "-c:v libx264 -c:a flac"),
        ("webm", "-c:v libvpx -c:a libopus"),
        ("mts", "-c:v libx264 -c:a ac3"),
    ],
)
def test_picture_is_copied_and_stays_in_sync(windy, extension, codecs, delay):
    ffmpeg(*PICTURE, "-itsoffset", delay, "-i", windy, *codecs.split(), f"in.{extension}")
    assert leeward("clean", f"in.{extension}").stderr == b""
    assert_cleaned_in_sync(f"in.{extension}", f"in.clean.{extension}")


@pytest.mark.parametrize(("extension", "subtitles"), [("mp4", "mov_text"), ("mov", "mov_text"), ("mkv", "srt")])
def test_tracks_chapters_subtitles_rotation_and_timecode_stay(windy, extension, subtitles):
    Path("s.srt").write_text("1\n00:00:01,000 --> 00:00:02,000\nWindy\n")
    Path("c.txt").write_text(";FFMETADATA1\ntitle=Ridge\n[CHAPTER]\nTIMEBASE=1/10\nSTART=0\nEND=20\ntitle=Up\n")
    ffmpeg(*PICTURE, "-i", windy, "-map", 0, "-map", 1, "-map", 1, "-c:a", "aac", "plain.mp4")
    name, out = f"in.{extension}", f"out.{extension}"
    extras = [
        "-metadata:s:v",
        "rotate=90",
        "-metadata:s:a:1",
        "language=fra",
        "-timecode",
        "01:02:03:04",
        "-map_metadata",
        "2",
    ]
    ffmpeg(
        "-i",
        "plain.mp4",
        "-i",
        "s.srt",
        "-i",
        "c.txt",
        "-map",
        0,
        "-map",
        1,
        "-c",
        "copy",
        "-c:s",
        subtitles,
        *extras,
        name,
    )
    assert leeward("clean", name, "-o", out).stderr == b""
    assert_cleaned_in_sync(name, out, tracks=2)

    def summary(path):
        info = probe(path)
        streams = [
            (
                s.get("codec_name"),
                s.get("side_data_list"),
                s["disposition"],
                s["tags"].get("language"),
                s["tags"].get("timecode"),
            )
            for s in info["streams"]
            if s["codec_type"] != "data"
        ]
        return streams, len(info["streams"]), info["chapters"], info["format"]["tags"]["title"]

    assert summary(out) == summary(name)
    assert b"Windy" in ffmpeg("-i", out, "-f", "srt", "-")


def test_a_gap_in_the_sound_stays(windy):
    ffmpeg(*PICTURE, "-i", windy, "-af", "asetpts='PTS+gte(T,2)*0.3/TB'", "-c:a", "aac", "in.mkv")
    leeward("clean", "in.mkv")
    before, after = (
        probe(p, "-select_streams", "a", "-show_entries", "frame=pts_time")["frames"]
        for p in ("in.mkv", "in.clean.mkv")
    )
    assert float(before[-1]["pts_time"]) > 4.25
    assert float(after[-1]["pts_time"]) == pytest.approx(float(before[-1]["pts_time"]), abs=0.0011)


def test_a_stream_that_is_left_out_is_named(windy):
    ffmpeg(*PICTURE, "-i", windy, "in.mp4")
    assert "stream 0 (video, h264) is left out" in leeward("clean", "in.mp4", "-o", "sound.wav").stderr.decode()
    assert lag(decode("in.mp4"), decode("sound.wav")) == 0


def test_video_goes_through_a_pipe(windy):
    ffmpeg(*PICTURE, "-i", windy, "-c:a", "flac", "in.mkv")
    Path("out.mkv").write_bytes(leeward("clean", "-", input=Path("in.mkv").read_bytes()).stdout)
    assert_cleaned_in_sync("in.mkv", "out.mkv")
