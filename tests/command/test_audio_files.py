import base64
import struct
from pathlib import Path

import numpy as np
import pytest
import soundfile as sf
from scipy import signal
from tools import (
    LEEWARD,
    METHODS,
    ROOT,
    ROUNDING_DB,
    assert_cleaned,
    clean,
    cleaned_every_way,
    decode,
    every_method,
    ffmpeg,
    flags,
    leeward,
    probe,
    run,
    snr,
)

FORMATS = {
    "u8.wav": "-c:a pcm_u8",
    "s16.wav": "-ar 44100 -ac 2",
    "s24.wav": "-c:a pcm_s24le -ac 6",
    "s32.wav": "-c:a pcm_s32le -ar 96000",
    "f64.wav": "-c:a pcm_f64le",
    "rf64.wav": "-rf64 always",
    "mulaw.wav": "-c:a pcm_mulaw -ar 8000",
    "f32.wav": "-c:a pcm_f32le -ar 192000",
    "a.w64": "",
    "a.caf": "",
    "a.aiff": "-c:a pcm_s24be",
    "s16.flac": "-sample_fmt s16 -ar 22050",
    "s24.flac": "-ac 2",
    "a.ogg": "-ar 44100 -q:a 6",
    "low.ogg": "-ar 16000",
    "a.opus": "-b:a 48k",
    "surround.opus": "-ac 6 -b:a 640k",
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


def described(path):
    info = probe(path, "-show_format", "-show_streams", "-show_entries", "packet=size")
    return info, sum(int(packet["size"]) for packet in info["packets"])


def tags(info):
    found = info["format"].get("tags", {}) | info["streams"][0].get("tags", {})
    return {key.lower(): value for key, value in found.items() if key.lower() in ("title", "artist")}


@pytest.mark.parametrize("name", FORMATS)
def test_output_has_the_inputs_format_length_timing_and_tags(gust, name):
    ffmpeg("-i", gust, *FORMATS[name].split(), "-metadata", "title=Crête", "-metadata", "artist=Lee", name)
    before, old_bytes = described(name)
    channel = 2 if before["streams"][0]["channels"] == 6 else 0  # mono goes to the centre of 5.1
    noisy = decode(name, channel=channel)
    for cleaned in cleaned_every_way(name):
        after, new_bytes = described(cleaned)
        assert after["format"]["format_name"] == before["format"]["format_name"]
        for field in ("codec_name", "sample_rate", "channels", "channel_layout", "sample_fmt", "bits_per_raw_sample"):
            assert after["streams"][0].get(field) == before["streams"][0].get(field), field
        assert tags(after) == tags(before)
        if before["streams"][0]["codec_name"] in ("aac", "mp3", "opus", "vorbis", "ac3"):
            assert new_bytes >= 0.99 * old_bytes, cleaned
        if name.endswith("m4a"):
            assert after["streams"][0]["duration"] == before["streams"][0]["duration"]
        assert assert_cleaned(noisy, decode(cleaned, channel=channel), cleaned) == 0


def test_broadcast_wave_keeps_every_chunk(windy):
    ffmpeg("-i", windy, "-c:a", "pcm_s24le", "-write_bext", 1, "-metadata", "time_reference=172800000", "in.wav")
    ixml = b"<BWFXML><SCENE>12</SCENE></BWFXML>"
    original = bytearray(Path("in.wav").read_bytes() + b"iXML" + struct.pack("<I", len(ixml)) + ixml)
    struct.pack_into("<I", original, 4, len(original) - 8)
    Path("in.wav").write_bytes(original)
    start = original.index(b"data") + 8
    assert b"bext" in original[:start]
    for result in map(Path.read_bytes, map(Path, cleaned_every_way("in.wav"))):
        assert (len(result), result[:start], result[-42:]) == (len(original), original[:start], original[-42:])
        assert result != original


def test_sphere_stays_sphere(gust):
    sf.write("SA1.WAV", sf.read(gust)[0], 48000, "PCM_16", format="NIST")
    for cleaned in cleaned_every_way("SA1.WAV"):
        assert sf.info(cleaned).format == "NIST"
        assert assert_cleaned(sf.read("SA1.WAV")[0], sf.read(cleaned)[0], cleaned) == 0


@pytest.mark.parametrize("name", ["song.mp3", "song.m4a", "song.flac", "song.opus", "song.ogg"])
def test_cover_stays(gust, name):
    ffmpeg("-f", "lavfi", "-i", "testsrc=s=64x64", "-frames:v", 1, "cover.png")
    cover = Path("cover.png").read_bytes()
    if name.endswith(("opus", "ogg")):
        block = struct.pack(">II9s6I", 3, 9, b"image/png", 0, 64, 64, 24, 0, len(cover)) + cover
        ffmpeg("-i", gust, "-metadata", f"METADATA_BLOCK_PICTURE={base64.b64encode(block).decode()}", name)
    else:
        ffmpeg(
            "-i",
            gust,
            "-i",
            "cover.png",
            *["-map", "0", "-map", "1", "-c:v", "copy", "-disposition:v", "attached_pic"],
            name,
        )
    for cleaned in cleaned_every_way(name):
        assert ffmpeg("-i", cleaned, "-map", "0:v", "-c", "copy", "-f", "rawvideo", "-") == cover
    assert assert_cleaned(decode(name), decode(cleaned), cleaned) == 0


@pytest.mark.parametrize(
    ("name", "codec"), [("a.wav", "pcm_s24le"), ("a.opus", "opus"), ("a.m4a", "aac"), ("a.mp3", "mp3")]
)
def test_another_extension_converts(windy, name, codec):
    ffmpeg("-i", windy, "-ar", 44100, "in.flac")
    leeward("clean", "in.flac", "-o", name)
    assert probe(name)["streams"][0]["codec_name"] == codec
    assert float(leeward("compare", "in.flac", name).stdout.split()[-2]) > -3


@pytest.mark.parametrize("codec", ["pcm_f32le", "pcm_s32le"])
def test_a_deep_wave_converts_to_a_flac_that_libsndfile_opens(gust, codec):
    ffmpeg("-i", gust, "-c:a", codec, "in.wav")
    leeward("clean", "in.wav", "-o", "out.flac")
    assert (sf.info("out.flac").subtype, sf.info("out.flac").frames) == ("PCM_24", sf.info(gust).frames)


def test_dsd_that_becomes_pcm_is_named():
    """The fixture is 0.1 s of DSD's silence, packed by `wavpack --raw-pcm=2822400,1,1`."""
    said = leeward("mix", ROOT / "tests/fixtures/dsd.wv", "--noise", "white", "--snr", 20, "-o", "out.wv").stderr
    assert b"one-bit DSD, which became PCM" in said


@pytest.mark.parametrize("length", [0, 1, 100])
@pytest.mark.parametrize("name", ["a.wav", "a.aiff", "a.flac"])
def test_tiny_files_keep_their_length(name, length):
    sf.write("source.wav", np.full(length, 0.25), 16000)
    ffmpeg("-i", "source.wav", name)
    for cleaned in cleaned_every_way(name):
        assert (len(decode(cleaned)) if name == "a.flac" else sf.info(cleaned).frames) == length


def cleaned_samples(samples, method, subtype="FLOAT"):
    sf.write("in.wav", samples, 48000, subtype)
    clean("in.wav", "out.wav", method)
    return sf.read("out.wav")[0]


@every_method
def test_silence_an_offset_and_the_level_do_no_harm(speech, windy, method):
    wanted, noisy = sf.read(speech)[0], sf.read(windy)[0]
    usual = cleaned_samples(noisy, method)
    assert not cleaned_samples(np.zeros(50000), method).any()
    assert snr(usual, 1024 * cleaned_samples(noisy / 1024, method)) > (ROUNDING_DB if method in ("net", "live") else 55)
    late = cleaned_samples(np.pad(noisy, (48000, 0)), method)
    assert not late[:40000].any()
    # Live, a gust that starts out of silence is first taken for a sound: 3.1 dB on this one.
    assert snr(wanted, late[48000:]) > snr(wanted, usual) - (3.5 if method == "live" else 3)
    shifted = cleaned_samples(noisy + 0.05, method)
    audible = signal.butter(2, 20, "high", fs=48000, output="sos")
    wanted, usual, shifted = signal.sosfiltfilt(audible, [wanted, usual, shifted])
    assert snr(wanted, shifted) > snr(wanted, usual) - 3


@every_method
@pytest.mark.parametrize("rate", [8000, 11025, 44100, 192000])
def test_any_rate_is_cleaned_and_the_top_is_untouched(speech, windy, method, rate):
    wanted, noisy = (signal.resample_poly(sf.read(path)[0], rate, 48000) for path in (speech, windy))
    whistle = 0.01 * np.sin(2 * np.pi * 12000 * np.arange(len(noisy)) / rate) * (rate > 30000)
    sf.write("in.wav", noisy + whistle, rate, "FLOAT")
    clean("in.wav", "out.wav", method)
    got = sf.read("out.wav")[0]
    assert snr(wanted + whistle, got) > (0.5 if method in ("paper", "subtract", "wiener") else 5)  # from 0 dB
    if rate > 30000:
        above = signal.butter(12, 10000, "high", fs=rate, output="sos")
        assert snr(*signal.sosfilt(above, [noisy + whistle, got])[:, rate // 10 :]) > 60


@every_method
@pytest.mark.parametrize("channels", [2, 6])
def test_a_windy_channel_does_not_harm_a_calm_one(speech, windy, method, channels):
    wanted, noisy = sf.read(speech)[0], sf.read(windy)[0]
    first, *calm = cleaned_samples(np.stack([noisy] + [wanted] * (channels - 1), 1), method).T
    alone = cleaned_samples(noisy, method)
    assert np.array_equal(calm, [cleaned_samples(wanted, method)] * (channels - 1))
    if method not in ("net", "live"):  # these change the calm voice even when it is alone
        assert np.array_equal(first, alone)
    else:
        assert snr(wanted, first) > snr(wanted, alone)
        assert snr(wanted, calm[0]) > 25
        # The voice stays in the middle: each loud quarter second is as loud on both sides, where the ear places it.
        band = signal.butter(4, (500, 8000), "band", fs=48000, output="sos")
        left, right = signal.sosfilt(band, [first, calm[0]])[:, :192000].reshape(2, -1, 12000).var(2)
        assert abs(10 * np.log10(left / right))[right > right.mean() / 2].max() < 1.5


@every_method
@pytest.mark.parametrize("removed", ["removed.wav", "removed.flac"])
def test_output_and_removed_add_up_even_when_clipped(windy, method, removed):
    sf.write("in.wav", np.clip(sf.read(windy)[0] * 8, -1, 1), 48000, "PCM_16")
    clean("in.wav", "out.wav", method, removed=removed)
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
    for method, options in METHODS.items():
        clean("in.wav", "wanted.wav", method)
        clean("saved.wav", "out.wav", method)
        wanted = Path("wanted.wav").read_bytes()[-len(raw) :]
        assert Path("out.wav").read_bytes().endswith(wanted)
        assert leeward("clean", "-", *flags(options), input=piped).stdout.endswith(wanted)


@pytest.mark.parametrize("after", [b"", b"ID3\3" + bytes(200)], ids=["stale", "tagged"])
def test_a_wave_whose_header_counts_too_little_is_read_to_its_end(windy, after):
    """As a recorder leaves it when its battery dies. A tag after the samples is not taken for more of them."""
    sf.write("whole.wav", sf.read(windy)[0], 48000)
    wave = bytearray(Path("whole.wav").read_bytes())
    if not after:
        struct.pack_into("<I", wave, 4, 96036)
        struct.pack_into("<I", wave, 40, 96000)
    Path("in.wav").write_bytes(wave + after)
    for name in ("whole", "in"):
        leeward("clean", f"{name}.wav", "-o", f"{name}.flac")
    assert np.array_equal(sf.read("in.flac")[0], sf.read("whole.flac")[0])


def test_output_past_4_gib_is_rf64_and_memory_stays_small():
    frames = 2**29 + 1001
    with Path("in.wav").open("wb") as sparse:
        sparse.write(
            struct.pack("<4sI8sIHHIIHH4sI", b"RIFF", 0, b"WAVEfmt ", 16, 3, 1, 192000, 1536000, 8, 64, b"data", 0)
        )
        sparse.truncate(44 + 8 * frames)
    with Path("in.wav").open("rb") as pipe:
        measured = run("time", "-f", "%M", LEEWARD, "clean", "-", "-o", "out.wav", "--method=wiener", stdin=pipe)
    info = sf.info("out.wav")
    Path("out.wav").unlink()
    assert (info.format, info.frames) == ("RF64", frames)
    assert int(measured.stderr) < 2**20  # in KiB: a quarter of the audio


@pytest.mark.parametrize("name", ["a b é 風.flac", "http:x.flac", "-dash.flac", "take%03d.flac", "no_extension"])
def test_any_name_is_a_file_name(gust, name):
    ffmpeg("-i", gust, "-f", "flac", f"file:{name}")
    for method in METHODS:
        assert clean(name, name + name, method) == ""
    leeward("clean", "--", name)
    assert probe(Path(name).stem + ".clean" + Path(name).suffix)["format"]["format_name"] == "flac"
