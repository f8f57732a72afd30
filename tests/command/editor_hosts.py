"""Plays audio through the VST3 or CLAP plugin, on Linux or on Windows: PLUGIN RATE LIMIT IN.npy OUT.npy

Audio is (channels, samples), and comes out with the delay that the plugin reports taken away.
"""

import ctypes
import sys
from ctypes import CFUNCTYPE, addressof, c_bool, c_char_p, c_double, c_int32, c_int64, c_uint16, c_uint32, c_void_p

import numpy as np

BLOCK = 500


def through_vst3(path, rate, limit, audio):
    import pedalboard

    plugin = pedalboard.load_plugin(path, {"limit_db": limit})
    plugin(audio[:, ::-1].copy(), 22050)  # neither another rate nor earlier sound may leave a trace
    return plugin(audio, rate, buffer_size=BLOCK)


def struct(*members):
    """A C struct of these ctypes values, which it keeps alive."""
    fields = [(f"member{i}", type(member)) for i, member in enumerate(members)]
    return type("Struct", (ctypes.Structure,), {"_fields_": fields})(*members)


def pointer(x):
    return c_void_p(addressof(x))


def call(table, slot, result, *arguments):
    """The function in a table of pointers."""
    address = ctypes.cast(table, ctypes.POINTER(c_void_p))[slot]
    return CFUNCTYPE(result, *map(type, arguments))(address)(*arguments)


def through_clap(path, rate, limit, audio):
    """The slots are those of CLAP 1's structs. A version takes two."""
    entry = pointer(c_uint32.in_dll(ctypes.CDLL(path), "clap_entry"))
    assert call(entry, 2, c_bool, c_char_p(path.encode()))
    factory = c_void_p(call(entry, 4, c_void_p, c_char_p(b"clap.plugin-factory")))
    ignore = CFUNCTYPE(None, c_void_p)(lambda host: None)
    on_latency = struct(ignore)
    extension = CFUNCTYPE(c_void_p, c_void_p, c_char_p)(
        lambda host, name: addressof(on_latency) if name == b"clap.latency" else None
    )
    host = struct(*map(c_uint32, (1, 1, 0)), c_void_p(), *[c_char_p(b"test")] * 4, extension, *[ignore] * 3)
    name = c_char_p(b"leeward.mono" if len(audio) == 1 else b"leeward.stereo")
    plugin = c_void_p(call(factory, 2, c_void_p, factory, pointer(host), name))
    assert call(plugin, 2, c_bool, plugin)
    assert call(plugin, 4, c_bool, plugin, c_double(rate), c_uint32(1), c_uint32(BLOCK))
    delay = call(c_void_p(call(plugin, 10, c_void_p, plugin, c_char_p(b"clap.latency"))), 0, c_uint32, plugin)
    assert call(plugin, 6, c_bool, plugin)

    header = (c_uint32(56), c_uint32(0), c_uint16(0), c_uint16(5), c_uint32(0))  # a parameter's value
    change = struct(*header, c_uint32(1), c_void_p(), c_int32(-1), *[c_uint16(-1)] * 3, c_double(limit))
    count, get = CFUNCTYPE(c_uint32, c_void_p), CFUNCTYPE(c_void_p, c_void_p, c_uint32)
    events = struct(c_void_p(), count(lambda _: 1), get(lambda *_: addressof(change)))
    replies = struct(c_void_p(), CFUNCTYPE(c_bool, c_void_p, c_void_p)(lambda *_: True))
    audio = np.pad(audio, ((0, 0), (0, delay)))
    for first in range(0, audio.shape[1], BLOCK):
        block = audio[:, first : first + BLOCK]
        rows = (c_void_p * len(block))(*(row.ctypes.data for row in block))
        port = struct(pointer(rows), c_void_p(), c_uint32(len(block)), c_uint32(0), c_int64(0))
        ports = (pointer(port), pointer(port), c_uint32(1), c_uint32(1))
        process = struct(
            c_int64(first), c_uint32(block.shape[1]), c_void_p(), *ports, pointer(events), pointer(replies)
        )
        assert call(plugin, 9, c_int32, plugin, pointer(process)) == 1
    for slot in (7, 5, 3):  # stop, deactivate, destroy
        call(plugin, slot, None, plugin)
    return audio[:, delay:]


if __name__ == "__main__":
    path, rate, limit, source, target = sys.argv[1:]
    through = through_clap if path.endswith(".clap") else through_vst3
    np.save(target, through(path, int(rate), float(limit), np.ascontiguousarray(np.load(source))))
