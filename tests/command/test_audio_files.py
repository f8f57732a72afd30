import struct
from pathlib import Path

import numpy as np
import pytest
import soundfile as sf
from scipy import signal
from tools import decode, every_method, ffmpeg, lag, leeward, probe, run, snr

FORMATS = {
    "u8.wav": "-c:a pcm_u8",
    "s16.wav": "-ar 44100 -ac 2",
    "s24.wav": "-c:a pcm_s24le -ac 6",
    "s32.wav": "-c:a pcm_s32le -ar 96000",
    "f64.wav": "-c:a pcm_f64le",
    "rf64.wav": "-rf64 always",
    "mulaw.wav": "-c:a pcm_mulaw -ar 8000",
    "a.w64": "",
    "a.caf": "",
    "a.aiff": "-c:a pcm_s24be",
    "s16.flac": "-sample_fmt s16 -ar 22050",
    "s24.flac": "-ac 2",
    "a.ogg": "-ar 44100 -q:a 6",
    "low.ogg": "-ar 16000",
    "a.opus": "-b:a 48k",
    "surround.opus": "-ac 6",
    "cbr.mp3": "-b:a 192k -ac 2 -ar 44100",
    "vbr.mp3": "-q:a 4",
    "bare.mp3": "-write_xing 0",
    "aac.m4a": "-b:a 96k -ar 44100",
    "alac.m4a": "-c:a alac",
    "a.aac": "",
    "a.ac3": "",
    "a.mka": "-c:a aac",
    "a.wv": "-sample_fmt s16p",
}


def bytes_of_audio(path):
    return sum(int(packet["size"]) for packet in probe(path, "-show_entries", "packet=size")["packets"])


def tags(info):
    found = info["format"].get("tags", {}) | info["streams"][0].get("tags", {})
    return {key.lower(): value for key, value in found.items() if key.lower() in ("title", "artist")}


@pytest.mark.parametrize("name", FORMATS)
def test_output_has_the_inputs_format_length_timing_and_tags(windy, name):
    ffmpeg("-i", windy, *FORMATS[name].split(), "-metadata", "title=Crête", "-metadata", "artist=Lee", name)
    assert leeward("clean", name).stderr == b""
    cleaned = name.replace(".", ".clean.")
    before, after = probe(name), probe(cleaned)
    assert after["format"]["format_name"] == before["format"]["format_name"]
    for field in ("codec_name", "sample_rate", "channels", "channel_layout", "sample_fmt", "bits_per_raw_sample"):
        assert after["streams"][0].get(field) == before["streams"][0].get(field), field
    assert tags(after) == tags(before)
    if before["streams"][0]["codec_name"] in ("aac", "mp3", "opus", "vorbis", "ac3"):
        assert bytes_of_audio(cleaned) >= 0.99 * bytes_of_audio(name)
    if name.endswith("m4a"):
        assert after["streams"][0]["duration"] == before["streams"][0]["duration"]
    x, y = decode(name), decode(cleaned)
    assert len(y) == len(x)
    if x.any():  # mono goes to the centre of 5.1
        assert lag(x, y) == 0
        assert y.var() < 0.8 * x.var()


def test_broadcast_wave_keeps_every_chunk(windy):
    ffmpeg("-i", windy, "-c:a", "pcm_s24le", "-write_bext", 1, "-metadata", "time_reference=172800000", "in.wav")
    ixml = b"<BWFXML><SCENE>12</SCENE></BWFXML>"
    original = bytearray(Path("in.wav").read_bytes() + b"iXML" + struct.pack("<I", len(ixml)) + ixml)
    struct.pack_into("<I", original, 4, len(original) - 8)
    Path("in.wav").write_bytes(original)
    leeward("clean", "in.wav", "-o", "out.wav")
    result, start = Path("out.wav").read_bytes(), original.index(b"data") + 8
    assert b"bext" in original[:start]
    assert (len(result), result[:start], result[-42:]) == (len(original), original[:start], original[-42:])
    assert result != original


def test_sphere_stays_sphere(windy):
    sf.write("SA1.WAV", sf.read(windy)[0], 48000, "PCM_16", format="NIST")
    leeward("clean", "SA1.WAV")
    assert sf.info("SA1.clean.WAV").format == "NIST"
    assert sf.read("SA1.clean.WAV")[0].var() < 0.8 * sf.read("SA1.WAV")[0].var()


@pytest.mark.parametrize("name", ["song.mp3", "song.m4a", "song.flac"])
def test_cover_stays(windy, name):
    ffmpeg("-f", "lavfi", "-i", "testsrc=s=64x64", "-frames:v", 1, "cover.png")
    ffmpeg("-i", windy, "-i", "cover.png", "-map", 0, "-map", 1, "-c:v", "copy", "-disposition:v", "attached_pic", name)
    out = "out" + Path(name).suffix
    leeward("clean", name, "-o", out)
    assert ffmpeg("-i", out, "-map", "0:v", "-c", "copy", "-f", "rawvideo", "-") == Path("cover.png").read_bytes()
    assert len(decode(out)) == len(decode(name))


@pytest.mark.parametrize(
    ("name", "codec"), [("a.wav", "pcm_s24le"), ("a.opus", "opus"), ("a.m4a", "aac"), ("a.mp3", "mp3")]
)
def test_another_extension_converts(windy, name, codec):
    ffmpeg("-i", windy, "-ar", 44100, "in.flac")
    leeward("clean", "in.flac", "-o", name)
    assert probe(name)["streams"][0]["codec_name"] == codec
    assert float(leeward("compare", "in.flac", name).stdout.split()[-2]) > -3


@pytest.mark.parametrize("length", [0, 1, 100])
@pytest.mark.parametrize("name", ["a.wav", "a.aiff"])
def test_tiny_files_keep_their_length(name, length):
    sf.write(name, np.full(length, 0.25), 16000)
    leeward("clean", name)
    assert sf.info(name.replace(".", ".clean.")).frames == length


@every_method
@pytest.mark.parametrize("rate", [8000, 11025, 44100, 192000])
def test_any_rate_is_cleaned_and_the_top_is_untouched(speech, windy, method, rate):
    wanted, noisy = (signal.resample_poly(sf.read(path)[0], rate, 48000) for path in (speech, windy))
    whistle = 0.01 * np.sin(2 * np.pi * 12000 * np.arange(len(noisy)) / rate) * (rate > 30000)
    sf.write("in.wav", noisy + whistle, rate, "FLOAT")
    leeward("clean", "in.wav", "-o", "out.wav", *method)
    got = sf.read("out.wav")[0]
    assert snr(wanted + whistle, got) > (0.5 if {"paper", "subtract", "wiener"} & set(method) else 5)  # from 0 dB
    if rate > 30000:
        above = signal.butter(12, 10000, "high", fs=rate, output="sos")
        assert snr(*signal.sosfilt(above, [noisy + whistle, got])[:, rate // 10 :]) > 60


@pytest.mark.parametrize("method", [[], ["--live"]], ids=["net", "live"])
def test_a_windy_channel_does_not_harm_a_calm_one(speech, windy, method):
    wanted, noisy = sf.read(speech)[0], sf.read(windy)[0]
    sf.write("in.wav", np.stack([noisy, wanted, noisy], 1), 48000, "FLOAT")
    leeward("clean", "in.wav", "-o", "out.wav", *method)
    first, calm, twin = sf.read("out.wav")[0].T
    assert snr(wanted, first) > 8
    assert snr(wanted, calm) > 25
    assert np.array_equal(first, twin)


@every_method
@pytest.mark.parametrize("removed", ["removed.wav", "removed.flac"])
def test_output_and_removed_add_up_even_when_clipped(windy, method, removed):
    sf.write("in.wav", np.clip(sf.read(windy)[0] * 8, -1, 1), 48000, "PCM_16")
    leeward("clean", "in.wav", "-o", "out.wav", "--removed", removed, *method)
    noisy, cleaned = sf.read("in.wav")[0], sf.read("out.wav")[0]
    assert np.array_equal(cleaned + sf.read(removed)[0], noisy)
    assert not np.any((abs(cleaned) >= 32767 / 32768) & (abs(noisy) < 0.99)), "new clipping"


@pytest.mark.parametrize("writer", ["ffmpeg", "sox"])
def test_a_piped_wave_is_read_to_its_end(windy, writer):
    ffmpeg("-i", windy, "in.wav")
    raw = ffmpeg("-i", "in.wav", "-f", "s16le", "-")
    sox = ["sox", *["-t", "raw", "-r", "48000", "-e", "signed", "-b", "16", "-c", "1", "-", "-t", "wav", "-"]]
    piped = run(*sox, input=raw).stdout if writer == "sox" else ffmpeg("-i", "in.wav", "-f", "wav", "-")
    Path("saved.wav").write_bytes(piped)
    Path("out.wav").write_bytes(leeward("clean", "-", input=piped).stdout)
    leeward("clean", "in.wav")
    leeward("clean", "saved.wav")
    assert np.array_equal(decode("out.wav"), decode("in.clean.wav"))
    assert np.array_equal(decode("saved.clean.wav"), decode("in.clean.wav"))


@pytest.mark.parametrize("name", ["a b é 風.flac", "http:x.flac", "-dash.flac", "take%03d.flac", "no_extension"])
def test_any_name_is_a_file_name(windy, name):
    ffmpeg("-i", windy, "-f", "flac", f"file:{name}")
    leeward("clean", "--", name)
    assert probe(Path(name).stem + ".clean" + Path(name).suffix)["format"]["format_name"] == "flac"
