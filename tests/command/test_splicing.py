"""The sound changes, and no other byte."""

import hashlib
import os
import shutil
import struct
import sys
from pathlib import Path

import numpy as np
import pytest
import soundfile as sf
from containers import (
    ape,
    assert_same_but_sound,
    assert_same_sound,
    box,
    boxes,
    chunk,
    film,
    id3,
    packets,
    renew,
    with_bytes_in,
)
from tools import LEEWARD, SHARED, decode, fails, ffmpeg, leeward, needs_shared, probe, run, snr

# These describe the sound or point into the file.
RENEWED = ("mdat", "stsz", "stco", "stsd", "trun", "tfhd", "sidx", "tfra")
TRACK = (b"moov", b"trak")
DESCRIPTION = (*TRACK, b"mdia", b"minf", b"stbl", b"stsd")


def kept_boxes(path):
    return [(name, b"" if name.endswith(RENEWED) else data) for name, _, data in boxes(Path(path).read_bytes())]


@pytest.mark.parametrize("name", ["a.wav", "a.flac", "a.mp3", "a.opus", "a.m4a", "a.mkv", "a.ts", "a.wma"])
def test_a_file_with_nothing_to_remove_is_copied(gust, name):
    ffmpeg("-i", gust, name)
    said = leeward("clean", name, "-o", f"out-{name}", "--strength", 0, "--method", "wiener").stdout.decode()
    assert said == f"{name}: copied: no wind removed\n"
    assert Path(f"out-{name}").read_bytes() == Path(name).read_bytes()


@pytest.mark.parametrize(("name", "codec"), [("a.mp4", "aac"), ("a.mkv", "aac"), ("a.mka", "libopus")])
def test_a_calm_track_beside_a_windy_one_keeps_its_packets(gust, name, codec):
    silence = ("-f", "lavfi", "-i", "anullsrc=r=48000:cl=mono:d=1.5")
    ffmpeg("-i", gust, *silence, "-map", 0, "-map", 1, "-c:a", codec, name)
    leeward("clean", name, "-o", f"out-{name}")
    assert packets(f"out-{name}", "a:0") != packets(name, "a:0")
    assert packets(f"out-{name}", "a:1") == packets(name, "a:1")


@pytest.mark.parametrize(
    ("name", "codec"),
    [
        ("a.wav", "pcm_s32le"),
        ("a.wav", "pcm_f64le"),
        ("a.mov", "pcm_s32be"),
        ("a.mka", "pcm_f64le"),
        ("a.wv", "wavpack"),
    ],
)
def test_what_is_left_alone_keeps_bits_that_floats_lack(name, codec):
    samples = np.random.default_rng(0).uniform(-1, 1, (32000, 2))
    samples[100] = 1 - 2**-31
    sf.write("source.wav", samples, 16000, "PCM_32" if codec == "wavpack" else "DOUBLE")
    ffmpeg("-i", "source.wav", "-c:a", codec, name)
    leeward("clean", name, "-o", f"out-{name}", "--method", "wiener", "--only", "0.9-1.1")
    old, new = (np.frombuffer(ffmpeg("-i", path, "-f", "f64le", "-")) for path in (name, f"out-{name}"))
    changed = np.flatnonzero(old != new) / 32000
    assert 0.5 < changed[0] < 1 < changed[-1] < 1.5


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.mp4", "-movflags +faststart -aspect 16:9"),
        ("a.mp4", "-movflags frag_keyframe -g 10"),
        ("a.mp4", "-movflags frag_keyframe+empty_moov+omit_tfhd_offset -g 10"),
        ("a.mp4", "-movflags dash+global_sidx -g 10"),
        ("a.mp4", "-c:a libopus"),
        ("a.mp4", "-c:a flac -strict -2"),
        ("a.mp4", "-c:a eac3"),
        ("a.mp4", "-c:a libmp3lame"),
        ("a.mov", "-c:a alac -timecode 01:02:03:04"),
        ("a.mov", "-ar 96000"),
        ("a.3gp", "-c:a aac -ar 16000"),
        ("C0001.MP4", "-c:a pcm_s16be -brand XAVC -f mov"),
    ],
)
def test_an_mp4_keeps_its_boxes_packets_and_times(gust, name, options):
    output = renew(film(gust, name, options))
    assert kept_boxes(output) == kept_boxes(name)
    if "pcm" not in options:
        assert packets(output, "a", "pts,duration") == packets(name, "a", "pts,duration")
    assert_same_but_sound(name, output)
    data = output.read_bytes()
    found = list(boxes(data))
    assert found[-1][1] + len(found[-1][2]) == len(data)
    for path, offset, body in found:
        if path == "/sidx":  # version 1: each segment starts with a fragment
            start = offset + len(body) + struct.unpack_from(">Q", body, 28)[0]
            for (size,) in struct.iter_unpack(">I8x", body[40:]):
                assert data[start + 4 : start + 8] == b"moof"
                start += size
        if path == "/mfra/tfra":
            assert {data[at + 4 : at + 8] for (at,) in struct.iter_unpack(">8xQ3x", body[24:])} == {b"moof"}


def test_an_mp4_keeps_what_ffmpeg_does_not_know_and_its_offsets_stay_true(gust):
    data = film(gust, "plain.mp4", "-c:a aac -af pan=4.0|c0=c0|c1=c0").read_bytes()
    spatial = box(b"SA3D", struct.pack(">BBIBB5I", 0, 0, 1, 0, 0, 4, 0, 1, 2, 3))
    data = with_bytes_in(data, (*DESCRIPTION, b"mp4a"), spatial)
    data = with_bytes_in(data, TRACK, box(b"dvvC", b"vision"))
    data = with_bytes_in(data, (b"moov", b"udta"), box(b"XMP_", b"<x/>") + bytes(4))
    place = len(data) + 24 + 8  # past the box that is added next, and its own header
    data = with_bytes_in(data, (b"moov",), box(b"gps ", struct.pack(">4I", 1, 1, place, 4))) + box(b"free", b"HERE")
    items = box(b"iloc", struct.pack(">IHHHHHII", 0, 0x4400, 1, 1, 0, 1, place, 4))
    Path("a.mp4").write_bytes(data + box(b"meta", bytes(4) + items) + box(b"uuid", bytes(20)) + b"\xff trailer SEFT")
    new = renew("a.mp4").read_bytes()
    assert_same_but_sound("a.mp4", "new-a.mp4")
    assert spatial in new
    assert new.endswith(box(b"uuid", bytes(20)) + b"\xff trailer SEFT")
    changed = [old[0] for old, kept in zip(kept_boxes("a.mp4"), kept_boxes("new-a.mp4"), strict=True) if old != kept]
    assert changed == ["/moov/gps ", "/meta"]
    for at in (new.rindex(b"gps ") + 12, new.rindex(b"iloc") + 18):
        assert struct.unpack_from(">I", new, at)[0] == new.rindex(b"HERE")


def test_offsets_that_pass_4_gib_are_widened(gust):
    data = bytearray(film(gust, "small.mp4", "-b:a 16k").read_bytes())  # its new packets are larger
    found = list(boxes(data))
    start, end = next((at, at + len(body)) for name, at, body in found if name == "/mdat")
    gap = 2**32 - 1 - end
    for name, at, body in found:
        for row in range(at + 16, at + len(body), 4) if name.endswith("stco") else ():
            struct.pack_into(">I", data, row, struct.unpack_from(">I", data, row)[0] + gap)
    with Path("a.mp4").open("wb") as sparse:
        sparse.write(data[:start] + struct.pack(">I4s", gap, b"free"))
        sparse.seek(start + gap)
        sparse.write(data[start:])
    # Only the output's end is kept, and it is put behind a hole again.
    command = ("clean", "a.mp4", "-o", "-", "--method", "wiener", "--strength", 0.2, "--only", "0-")
    ending = run("sh", "-c", f'"$0" "$@" | tail -c +{start + gap + 1}', LEEWARD, *command).stdout
    shutil.move("a.mp4", "new.mp4")
    with Path("new.mp4").open("r+b") as sparse:
        sparse.seek(start + gap)
        sparse.write(ending)
    assert ending.count(b"co64") == 2
    assert_same_but_sound("small.mp4", "new.mp4")


def test_joined_clips_and_a_dropped_frame_keep_each_packets_time(gust):
    film(gust, "clip.mp4", "-t 0.5")
    Path("list").write_text("file clip.mp4\n" * 20)
    for name in ("joined.mp4", "joined.mkv"):
        ffmpeg("-f", "concat", "-i", "list", "-c", "copy", name)
    film(gust, "slow.mkv", "-af asetpts=PTS*0.995 -c:a aac")
    for name in ("dropped.mp4", "dropped.mkv"):
        ffmpeg("-i", film(gust, "whole.mp4"), "-c", "copy", "-bsf:a", "noise=drop=eq(n\\,30)", name)
    for name in ("joined.mp4", "joined.mkv", "slow.mkv", "dropped.mp4", "dropped.mkv"):
        assert_same_but_sound(name, renew(name))


@pytest.mark.parametrize("options", ["", "-movflags frag_keyframe+empty_moov -g 10"])
def test_he_aac_becomes_twice_the_packets_on_the_same_timeline(gust, options):
    """FFmpeg cannot write HE-AAC, so the settings of plain AAC at 24 kHz are made to announce it at 48."""
    data = film(gust, "a.mp4", "-ar 24000", options).read_bytes()
    Path("a.mp4").write_bytes(data.replace(bytes.fromhex("130856e500"), bytes.fromhex("130856e598")))
    output = renew("a.mp4")
    old, new = (probe(path)["streams"][1] for path in ("a.mp4", output))
    assert (old["sample_rate"], new["sample_rate"], new["profile"]) == ("48000", "48000", "LC")
    assert new["duration"] == old["duration"]
    assert packets(output, "a", "pts")[::2] == packets("a.mp4", "a", "pts")
    assert packets(output, "v") == packets("a.mp4", "v")
    assert_same_sound("a.mp4", output)


@pytest.mark.parametrize("options", ["", "-movflags frag_keyframe+empty_moov -g 10"])
def test_longer_packets_keep_the_timeline(gust, options):
    source = film(gust, "a.mp4", "-c:a libopus -frame_duration 5 -b:a 256k", options)
    output = renew(source)
    assert len(packets(output, "a")) < len(packets(source, "a")) / 3
    assert packets(output, "v") == packets(source, "v")
    assert probe(output)["streams"][1]["duration"] == probe(source)["streams"][1]["duration"]
    old, new = decode(source), decode(output)
    assert snr(old, new[: len(old)]) > 10


@pytest.mark.parametrize(
    ("codec", "kind", "bits", "little"),
    [("s24le", b"ipcm", 24, 1), ("s32be", b"ipcm", 32, 0), ("f32le", b"fpcm", 32, 1)],
)
def test_iso_pcm_has_the_depth_of_its_pcmc(gust, codec, kind, bits, little):
    data = film(gust, "a.mov", f"-c:a pcm_{codec}").read_bytes()
    _, at, old = [found for found in boxes(data) if found[0].endswith("stsd")][-1]
    entry = struct.pack(">6xH8xHH4xI", 1, 1, 16, 48000 << 16) + box(b"pcmC", bytes([0, 0, 0, 0, little, bits]))
    entry += box(b"free", bytes(len(old) - 32 - len(entry)))
    Path("a.mp4").write_bytes(data[: at + 16] + box(kind, entry) + data[at + len(old) :])
    new = renew("a.mp4").read_bytes()
    assert new[data.rindex(b"moov") :] == Path("a.mp4").read_bytes()[data.rindex(b"moov") :]
    Path("new.mov").write_bytes(new[:at] + old + new[at + len(old) :])
    assert_same_but_sound("a.mov", "new.mov")


def test_a_track_that_cannot_be_decoded_is_copied_and_named(gust):
    data = film(gust, "plain.mov", "-map 0 -map 1 -map 1 -c:a:0 aac -c:a:1 alac").read_bytes()
    Path("a.mov").write_bytes(data[: data.rindex(b"moov")] + data[data.rindex(b"moov") :].replace(b"alac", b"apac"))
    output = renew("a.mov", says="apac) is not cleaned")
    assert packets(output, "2") == packets("a.mov", "2") != []
    assert_same_but_sound("a.mov", output)


@pytest.mark.parametrize("name", ["a.mp3", "a.mp2", "a.aac", "a.ac3", "a.flac"])
def test_tags_around_a_stream_stay_and_their_gains_go(gust, name):
    ffmpeg("-i", gust, "-id3v2_version", 0, f"bare-{name}")
    frames = [(b"TPE1", b"\0One/Two"), (b"PRIV", b"me\0\1\2"), (b"APIC", b"\0image/avif\0\3\0picture")]
    gain = (b"TXXX", b"\1" + "replaygain_track_gain\0-3 dB".encode("utf-16"))
    last = b"TAG" + bytes(range(1, 126))
    stream = Path(f"bare-{name}").read_bytes()
    Path(name).write_bytes(id3(gain, *frames) + stream + ape(Mood=b"calm", REPLAYGAIN_TRACK_PEAK=b"1") + last)
    new = renew(name).read_bytes()
    head, tail = id3(*frames, padding=20 + 10 + len(gain[1])), ape(Mood=b"calm") + last
    assert new.startswith(head)
    assert new.endswith(tail)
    Path(f"new-bare-{name}").write_bytes(new[len(head) : -len(tail)])
    assert_same_sound(f"bare-{name}", f"new-bare-{name}")


def test_bytes_that_follow_the_last_frame_stay(gust):
    ffmpeg("-i", gust, "a.mp3")
    Path("a.mp3").write_bytes(Path("a.mp3").read_bytes() + b"no frame" * 20)
    assert renew("a.mp3").read_bytes().endswith(b"no frame" * 20)
    assert_same_sound("a.mp3", "new-a.mp3")


def test_an_mp3s_counts_and_seek_tables_are_true_of_its_new_frames(gust):
    ffmpeg("-i", gust, "-q:a", 6, "-id3v2_version", 0, "bare.mp3")
    tag = id3((b"MLLT", struct.pack(">H3s3sBB", 10, b"\0\0\1", b"\0\0\xf0", 8, 8) + bytes(6)))
    Path("a.mp3").write_bytes(tag + Path("bare.mp3").read_bytes())
    new = renew("a.mp3").read_bytes()
    assert_same_sound("a.mp3", "new-a.mp3")
    starts = [int(start) for (start,) in packets("new-a.mp3", "a", "pos")]
    xing = new.index(b"Xing")
    assert struct.unpack_from(">II", new, xing + 8) == (len(starts), len(new) - len(tag))
    assert new[xing + 16 + 50] == pytest.approx(
        256 * (starts[len(starts) // 2] - len(tag)) / (len(new) - len(tag)), abs=1
    )
    assert int.from_bytes(new[22:25], "big") + new[32] == starts[20] - starts[10]


@pytest.mark.parametrize("bits", [8, 16, 24])
def test_a_flac_keeps_its_depth_and_blocks_and_its_checksum_and_seek_table_are_true(gust, bits):
    run("sox", gust, "-r", 44100, "-b", bits, "in.wav")
    ffmpeg("-f", "lavfi", "-i", "testsrc=s=16x16", "-frames:v", 1, "cover.gif")
    Path("cue").write_text('FILE "in.wav" WAVE\nTRACK 01 AUDIO\nINDEX 01 00:00:00\n')
    tags = ("-T", "ARTIST=One", "-T", "ARTIST=Two", "-T", "REPLAYGAIN_TRACK_GAIN=-3 dB", "-T", "mood=calm")
    run("flac", "in.wav", *tags, "--picture", "cover.gif", "--cuesheet", "cue", "-S", "0.3s", "-o", "a.flac")
    output = renew("a.flac")
    assert_same_sound("a.flac", output)
    run("flac", "--test", "--warnings-as-errors", output)
    listed = ("metaflac", "--show-bps", "--show-total-samples", "--show-vendor-tag", "--export-cuesheet-to=-")
    assert run(*listed, output).stdout.replace(b"new-", b"") == run(*listed, "a.flac").stdout
    assert run("metaflac", "--export-tags-to=-", output).stdout.startswith(b"ARTIST=One\nARTIST=Two\nmood=calm\n")
    assert Path("cover.gif").read_bytes() in output.read_bytes()
    table = run("metaflac", "--list", "--block-type=SEEKTABLE", output).stdout.decode()
    times, sizes = np.array(packets(output, "a", "pts,size"), int).T
    points = [
        f"number={time}, stream_offset={end - size},"
        for time, size, end in zip(times, sizes, sizes.cumsum(), strict=True)
    ]
    assert sum(point in table for point in points) == table.count("number=") > 3


@pytest.mark.parametrize("name", ["a.opus", "a.ogg", "a.oga"])
def test_an_ogg_keeps_its_comments(gust, name):
    tags = ("-metadata", "ARTIST=One", "-metadata", "ARTISU=Two", "-metadata", "R128_TRACK_GAIN=5")
    ffmpeg("-i", gust, *tags, name)
    old, new = Path(name).read_bytes(), renew(name).read_bytes()
    assert old[old.index(b"Lavf") :][:13] in new
    assert b"ARTIST=One\n\0\0\0ARTISU=Two" in new
    assert b"R128" not in new
    assert_same_sound(name, f"new-{name}")
    assert probe(f"new-{name}")["format"]["duration"] == probe(name)["format"]["duration"]


@pytest.mark.parametrize("samples", [4763, 6042, 12083, 17280])
def test_a_vorbis_on_one_page_keeps_its_length_by_the_reference_decoder(gust, samples):
    run("sox", gust, "a.ogg", "trim", 0, f"{samples}s")
    assert Path("a.ogg").read_bytes().count(b"OggS") == 3  # two hold the headers
    for output in ("b.ogg", "b.wav"):
        assert b": cleaned " in leeward("clean", "a.ogg", "-o", output, "--method", "wiener", "--only", "0-").stdout
        assert len(run("sox", output, "-t", "s16", "-").stdout) == 2 * samples


def test_peaks_and_checksums_of_the_old_samples_go(gust):
    samples = sf.read(gust)[0]
    sf.write("a.aiff", samples, 48000, "FLOAT")
    sf.write("a.wav", samples, 48000, "FLOAT")
    data = bytearray(Path("a.wav").read_bytes() + chunk(b"MD5 ", hashlib.md5(b"old").digest()) + chunk(b"note", b"x"))
    struct.pack_into("<I", data, 4, len(data) - 8)
    Path("a.wav").write_bytes(data)
    for name in ("a.wav", "a.aiff"):
        assert b"PEAK" in Path(name).read_bytes()
        new = renew(name).read_bytes()
        assert (len(new), b"PEAK" in new, b"MD5 " in new) == (Path(name).stat().st_size, False, False)
        assert sf.info(f"new-{name}").frames == len(samples)
    assert Path("new-a.wav").read_bytes().endswith(chunk(b"note", b"x"))


@pytest.mark.parametrize("version", [1, 2])
def test_a_broadcast_waves_loudness_becomes_unknown(gust, version):
    ffmpeg("-i", gust, "-write_bext", 1, "a.wav")
    data = bytearray(Path("a.wav").read_bytes())
    bext, start = data.index(b"bext") + 8, data.index(b"data") + 8
    struct.pack_into("<H64x5h", data, bext + 346, version, -2300, 500, -100, -1800, -2000)
    Path("a.wav").write_bytes(data)
    if version == 2:  # before it, these bytes are reserved
        struct.pack_into("<5h", data, bext + 412, *[0x7FFF] * 5)
    assert renew("a.wav").read_bytes()[:start] == data[:start]


def test_sound_check_goes_and_other_comments_stay(gust):
    level, comment = b" 00001234" * 10, (b"COMM", b"\0eng\0On the ridge")
    ffmpeg("-i", gust, "-id3v2_version", 0, "bare.mp3")
    Path("a.mp3").write_bytes(id3((b"COMM", b"\0engiTunNORM\0" + level), comment) + Path("bare.mp3").read_bytes())
    ffmpeg("-i", gust, "bare.m4a")
    names = box(b"mean", bytes(4) + b"com.apple.iTunes") + box(b"name", bytes(4) + b"iTunNORM")
    tag = box(b"----", names + box(b"data", struct.pack(">II", 1, 0) + level))
    data = bytearray(Path("bare.m4a").read_bytes() + tag)  # the list of tags is the file's last box
    for name in (b"moov", b"udta", b"meta", b"ilst"):
        at = data.rindex(name) - 4
        struct.pack_into(">I", data, at, len(data) - at)
    Path("a.m4a").write_bytes(data)
    for name in ("a.mp3", "a.m4a"):
        assert "iTunNORM" in probe(name)["format"]["tags"]
        leeward("clean", name, "-o", f"{name}.flac")
        for output in (renew(name), Path(f"{name}.flac")):
            assert level.strip() not in output.read_bytes()
            assert (b"On the ridge" in output.read_bytes()) == (name == "a.mp3")


@pytest.mark.parametrize("case", ["placeholder", "zero", "stale", "stale before a chunk", "piped rf64", "stale rf64"])
def test_a_wave_with_a_false_size_is_all_cleaned_under_a_true_one(gust, case):
    form = ("-rf64", "always" if "rf64" in case else "never")
    ffmpeg("-i", gust, *form, "true.wav")
    whole = bytearray(Path("true.wav").read_bytes() + chunk(b"note", b"text") * ("chunk" in case))
    if "chunk" in case:
        struct.pack_into("<I", whole, 4, len(whole) - 8)
        Path("true.wav").write_bytes(whole)
    if case == "piped rf64":
        whole = ffmpeg("-i", gust, *form, "-f", "wav", "-")
    else:
        size = {"placeholder": 0x7FFF0000, "zero": 0}.get(case, 20000)
        struct.pack_into("<I", whole, 28 if "rf64" in case else whole.index(b"data") + 4, size)
    Path("false.wav").write_bytes(whole)
    assert renew("false.wav").read_bytes() == renew("true.wav").read_bytes()
    if "chunk" not in case:
        leeward("clean", "-", "-o", "piped.wav", "--method", "wiener", input=bytes(whole))
        assert sf.info("piped.wav").frames == sf.info("true.wav").frames


def test_a_wave_past_4_gib_that_no_size_can_count_becomes_rf64(gust):
    ffmpeg("-i", gust, "a.wav")
    start = Path("a.wav").read_bytes().index(b"data") + 8
    os.truncate("a.wav", start + 2**32 + 1000)
    command = ("clean", "a.wav", "-o", "-", "--method", "wiener", "--only", "0-")
    head = run("sh", "-c", '"$0" "$@" | head -c 200', LEEWARD, *command).stdout
    assert struct.unpack_from("<4s4x8s4x3Q", head) == (
        b"RF64",
        b"WAVEds64",
        start + 2**32 + 1028,
        2**32 + 1000,
        2**31 + 500,
    )
    assert head[start + 28 : start + 36] == b"data\xff\xff\xff\xff"


def test_a_piped_wave_ends_where_it_says_or_is_refused(gust):
    ffmpeg("-i", gust, "a.wav")
    data = bytearray(Path("a.wav").read_bytes() + chunk(b"note", bytes(range(200))))
    struct.pack_into("<I", data, 4, len(data) - 8)
    leeward("clean", "-", "-o", "piped.wav", "--method", "wiener", input=bytes(data))
    assert sf.info("piped.wav").frames == sf.info("a.wav").frames
    assert "truncated" in fails("clean", "-", "-o", "cut.wav", input=bytes(data[:50000]))


def test_ac3_in_a_transport_stream_is_written_over_and_keeps_its_dialnorm(gust):
    source = film(gust, "a.MTS", "-c:a ac3 -ac 2 -dialnorm -20 -mpegts_m2ts_mode 1 -f mpegts")
    output = renew(source)
    assert_same_but_sound(source, output)
    old, new = (np.frombuffer(path.read_bytes(), np.uint8).reshape(-1, 192) for path in (source, output))
    assert {(row[5] & 31) * 256 + row[6] for row in new[(old != new).any(1)].tolist()} == {0x1100}
    old_frame, new_frame = (ffmpeg("-i", path, "-vn", "-c", "copy", "-f", "ac3", "-") for path in (source, output))
    assert new_frame[4:8] == old_frame[4:8]


@needs_shared
@pytest.mark.parametrize("source", sorted(SHARED.glob("data/devices/*")), ids=lambda path: path.name)
def test_real_devices_files_lose_nothing_unnamed(source):
    named = {"chapters.mkv": "ChapLanguage", "browser-cut-short.webm": "cut short"}.get(source.name, "")
    output = renew(source, "--only", "0-", says=named)
    lost = source.name == "chapters.mkv"
    said = run(sys.executable, SHARED / "tools/samefile.py", source, output, status=int(lost)).stderr.decode()
    assert all("ChapterLanguage" in line for line in said.splitlines())
