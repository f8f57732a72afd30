from pathlib import Path

import numpy as np
import pytest
from tools import assert_cleaned, cleaned_every_way, decode, ffmpeg, lag, leeward, probe

PICTURE = ("-f", "lavfi", "-i", "testsrc=s=96x64:r=25:d=4")


def picture(path, streams="V"):
    """Each packet's hash, and its time."""
    show = ("-select_streams", streams, "-show_data_hash", "md5", "-show_entries", "packet=data_hash,pts_time")
    packets = probe(path, *show)["packets"]
    return [p["data_hash"] for p in packets], np.array([float(p.get("pts_time", 0)) for p in packets])


def sound(path, track):
    """Its samples, and when they start."""
    frames = probe(path, "-select_streams", f"a:{track}", "-show_entries", "frame=pts_time")["frames"]
    return decode(path, track), float(frames[0]["pts_time"])


def assert_cleaned_in_sync(before, outputs, tracks=1):
    old_packets, old_times = picture(before)
    old_sounds = [sound(before, track) for track in range(tracks)]
    for after in outputs:
        new_packets, new_times = picture(after)
        assert new_packets == old_packets
        shift = new_times[0] - old_times[0]
        assert abs(new_times - shift - old_times).max() <= 0.001
        for track, (x, old_start) in enumerate(old_sounds):
            y, new_start = sound(after, track)
            assert abs(new_start + assert_cleaned(x, y, after) / 48000 - old_start - shift) <= 0.001001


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
def test_picture_is_copied_and_stays_in_sync(gust, extension, codecs, delay):
    ffmpeg(*PICTURE, "-itsoffset", delay, "-i", gust, *codecs.split(), f"in.{extension}")
    assert_cleaned_in_sync(f"in.{extension}", cleaned_every_way(f"in.{extension}"))


@pytest.mark.parametrize(("extension", "subtitles"), [("mp4", "mov_text"), ("mov", "mov_text"), ("mkv", "srt")])
def test_tracks_chapters_subtitles_rotation_and_timecode_stay(gust, extension, subtitles):
    Path("s.srt").write_text("1\n00:00:01,000 --> 00:00:02,000\nWindy\n")
    Path("c.txt").write_text(";FFMETADATA1\ntitle=Ridge\n[CHAPTER]\nTIMEBASE=1/10\nSTART=0\nEND=20\ntitle=Up\n")
    ffmpeg(*PICTURE, "-i", gust, "-map", 0, "-map", 1, "-map", 1, "-c:a", "aac", "plain.mp4")
    name = f"in.{extension}"
    extras = "-metadata:s:v rotate=90 -metadata:s:a:1 language=fra -timecode 01:02:03:04 -map_metadata 2"
    ffmpeg(*f"-i plain.mp4 -i s.srt -i c.txt -map 0 -map 1 -c copy -c:s {subtitles} {extras} {name}".split())
    outputs = list(cleaned_every_way(name))
    assert_cleaned_in_sync(name, outputs, tracks=2)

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

    assert [summary(output) for output in outputs] == [summary(name)] * len(outputs)
    assert b"Windy" in ffmpeg("-i", outputs[0], "-f", "srt", "-")


def test_gopro_telemetry_stays(gust):
    """FFmpeg cannot make such a track, so one of subtitles is renamed."""
    Path("s.srt").write_text("1\n00:00:00,000 --> 00:00:01,000\nDEVC\n\n2\n00:00:01,000 --> 00:00:02,000\nGPS5\n")
    ffmpeg(*PICTURE, "-i", gust, "-i", "s.srt", "-c:s", "mov_text", "-timecode", "01:02:03:04", "plain.mp4")
    Path("GX01.MP4").write_bytes(Path("plain.mp4").read_bytes().replace(b"tx3g", b"gpmd").replace(b"sbtl", b"meta"))
    packets, times = picture("GX01.MP4", "2")
    assert len(packets) >= 2
    for cleaned in cleaned_every_way("GX01.MP4"):
        assert [s["codec_tag_string"] for s in probe(cleaned)["streams"]] == ["avc1", "mp4a", "gpmd", "tmcd"]
        assert picture(cleaned, "2")[0] == packets
    assert np.array_equal(picture(cleaned, "2")[1], times)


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
    assert_cleaned_in_sync("in.mkv", ["out.mkv"])
