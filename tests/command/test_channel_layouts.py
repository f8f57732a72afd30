"""What a file says of its channels reaches the cleaner."""

import struct
from pathlib import Path

import numpy as np
import pytest
import soundfile as sf
from containers import box, chunk, with_bytes_in
from scipy import signal
from tools import ffmpeg, leeward


def cleaned(name, *options):
    leeward("clean", name, "-o", "out.wav", "--force", "--only", "0-", *options)
    return sf.read("out.wav", dtype="float32")[0]


def wave(name, samples, mask=0, subformat="00001000800000aa00389b71", more=b""):
    channels = samples.shape[1]
    fields = struct.pack("<HHIIHHHHII", 0xFFFE, channels, 16000, 64000 * channels, 4 * channels, 32, 22, 32, mask, 3)
    body = chunk(b"fmt ", fields + bytes.fromhex(subformat)) + chunk(b"data", samples.astype("<f4").tobytes())
    Path(name).write_bytes(chunk(b"RIFF", b"WAVE" + body + more))
    return name


@pytest.fixture
def microphones(windy):
    """Twelve of them, with one sound in common and a wind each."""
    own = signal.lfilter([0.01], [1, -0.99], np.random.default_rng(0).normal(size=(12, 16000)))
    return (sf.read(windy)[0][:48000:3] / 2 + own).T


def test_each_way_to_say_ambisonic_is_heard(microphones):
    field = microphones[:, :4]
    wanted = cleaned(wave("a.amb", field))
    assert not np.array_equal(cleaned(wave("plain.wav", field)), wanted)
    assert np.array_equal(cleaned(wave("b.wav", field, subformat="2107d3118644c8c1ca000000")), wanted)
    assert np.array_equal(cleaned(wave("c.wav", field, more=chunk(b"iXML", b"<NOTE>AmbiX</NOTE>"))), wanted)
    ffmpeg("-i", "plain.wav", "-c", "copy", "plain.mov")
    spatial = box(b"SA3D", struct.pack(">BBIBB5I", 0, 0, 1, 0, 0, 4, 0, 1, 2, 3))
    parents = (b"moov", b"trak", b"mdia", b"minf", b"stbl", b"stsd", b"fl32")
    data = Path("plain.mov").read_bytes()
    at = data.index(b"fl32", data.rindex(b"stsd"))  # the name comes again within
    hidden = data[: at + 4] + data[at + 4 :].replace(b"fl32", b"FL32")
    Path("d.mov").write_bytes(with_bytes_in(hidden, parents, spatial).replace(b"FL32", b"fl32"))
    assert np.array_equal(cleaned("d.mov"), wanted)


def test_many_channels_are_one_scene_only_if_they_have_loudspeakers(microphones):
    apart = cleaned(wave("tracks.wav", microphones))
    assert np.array_equal(apart, cleaned("tracks.wav", "--channels", "apart"))
    together = cleaned(wave("speakers.wav", microphones, mask=0xFFF))
    assert np.array_equal(together, cleaned("tracks.wav", "--channels", "together"))
    assert not np.array_equal(apart, together)
