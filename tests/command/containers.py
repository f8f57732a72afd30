"""Takes files apart and makes odd ones, without FFmpeg's help or Leeward's."""

import struct
from pathlib import Path

import numpy as np
from tools import decode, ffmpeg, lag, leeward, probe

PARENTS = {b"moov", b"trak", b"mdia", b"minf", b"stbl", b"moof", b"traf", b"mfra"}


def box(kind, body=b""):
    return struct.pack(">I4s", 8 + len(body), kind) + body


def boxes(data, start=0, end=None, path=""):
    """Each box that is no parent, in order: its path, its offset and its bytes."""
    while start + 8 <= (end or len(data)):
        size, kind = struct.unpack_from(">I4s", data, start)
        size = struct.unpack_from(">Q", data, start + 8)[0] if size == 1 else size
        name = f"{path}/{kind.decode('latin-1')}"
        if kind in PARENTS:
            yield from boxes(data, start + 8, start + size, name)
        else:
            yield name, start, data[start : start + size]
        start += size


def with_bytes_in(data, parents, extra):
    """`extra` at the end of the last box of the last kind. `moov` must come after the packets."""
    data, start = bytearray(data), 0
    for kind in parents:
        start = data.rindex(kind, start) - 4
        (size,) = struct.unpack_from(">I", data, start)
        struct.pack_into(">I", data, start, size + len(extra))
    return bytes(data[: start + size] + extra + data[start + size :])


def chunk(name, body):
    return name + struct.pack("<I", len(body)) + body + bytes(len(body) % 2)


def id3(*frames, padding=20):
    body = b"".join(name + struct.pack(">IH", len(text), 0) + text for name, text in frames) + bytes(padding)
    return b"ID3\3\0\0" + bytes(len(body) >> shift & 127 for shift in (21, 14, 7, 0)) + body


def ape(**tags):
    items = b"".join(struct.pack("<II", len(text), 0) + key.encode() + b"\0" + text for key, text in tags.items())
    return items + b"APETAGEX" + struct.pack("<4I8x", 2000, len(items) + 32, len(tags), 0)


def film(sound, name, *options, seconds=1.5):
    picture = ("-f", "lavfi", "-i", f"testsrc=s=96x64:r=25:d={seconds}", "-i", sound, "-pix_fmt", "yuv420p")
    ffmpeg(*picture, "-c:v", "libx264", "-preset", "ultrafast", *" ".join(options).split(), name)
    return Path(name)


def renew(source, *options, says=""):
    """The file with gently changed sound from 0.3 s on, whatever the gate says."""
    output = Path("new-" + Path(source).name)
    gently = ("--method", "wiener", "--strength", 0.2, "--only", "0.3-", "--force")
    result = leeward("clean", source, "-o", output, *gently, *options)
    assert b": cleaned " in result.stdout
    assert says in result.stderr.decode() if says else not result.stderr, result.stderr
    return output


def packets(path, streams, fields="pts_time,data_hash"):
    show = ("-select_streams", streams, "-show_data_hash", "crc32", "-show_entries", f"packet={fields}")
    return [tuple(map(packet.get, fields.split(","))) for packet in probe(path, *show).get("packets", [])]


def assert_same_sound(before, after, track=0, channel=0):
    """As many samples, with no lag, changed but near."""
    old, new = (decode(path, track, channel) for path in (before, after))
    assert len(new) == len(old)
    assert lag(old, new) == 0
    assert 0 < np.sum((old - new) ** 2) < 0.1 * np.sum(old**2)


def assert_same_but_sound(before, after):
    """The streams, the picture's packets and the times of the sound's."""
    fields = "stream=codec_name,codec_tag_string,sample_rate,channels,bits_per_raw_sample,sample_aspect_ratio"
    assert probe(after, "-show_entries", fields) == probe(before, "-show_entries", fields)
    for others in "vds":
        assert packets(after, others) == packets(before, others)
    old, new = (np.array(packets(path, "a:0", "pts_time"), float) for path in (before, after))
    assert new.shape == old.shape
    assert abs(new - old).max() <= 0.001001
    assert_same_sound(before, after)
