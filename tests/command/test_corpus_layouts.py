from pathlib import Path

import digits
import numpy as np
import pytest
import soundfile as sf
from tools import ctm, fails, leeward, score

UTTERANCES = range(1000, 1004)


def recognised_ids(spoken, corpus):
    """Checks that the corpus's text and audio are both found, and matched."""
    leeward("recognize", spoken / "plain", corpus, "-o", "out.ctm")
    result = score(corpus, "out.ctm")
    assert result["words"] == sum(len(digits.Utterance(number).words) for number in UTTERANCES)
    assert result["accuracy"] > 90
    return sorted(ctm(Path("out.ctm").read_text()))


def write(path, content):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, str):
        Path(path).write_text(content)
    else:
        sf.write(path, content, digits.RATE, format="NIST" if path.endswith("WAV") else None)


def test_librispeech(spoken):
    for i, u in enumerate(map(digits.Utterance, UTTERANCES)):
        write(f"c/{i}/7/{i}-7-0000.flac", u.audio)
        write(f"c/{i}/7/{i}-7.trans.txt", f"{i}-7-0000 {u.text.upper()}\n")
    write("c/README.TXT", "Not a transcript")
    assert recognised_ids(spoken, "c") == [f"{i}-7-0000" for i in range(4)]


def test_a_text_beside_each_file_and_names_that_repeat(spoken):
    for u in map(digits.Utterance, UTTERANCES):
        write(f"c/{u.voice}/take 1.wav", u.audio)
        write(f"c/{u.voice}/take 1.txt", "“" + u.text.capitalize().replace(" ", ",\r\n", 1) + ".”")
    assert recognised_ids(spoken, "c") == [f"{voice}_take_1" for voice in sorted(digits.VOICES)]


@pytest.mark.parametrize(
    "entry",
    ["{}", "flac -c -d -s {} |", "/opt/bin/sph2pipe -f wav -p -c 1 {} |", "sox '{}' -r 16000 -t wav - |"],
)
def test_kaldi_with_segments(spoken, entry):
    utterances = [digits.Utterance(number) for number in UTTERANCES]
    edges = np.cumsum([0, *(len(u.audio) for u in utterances)]) / digits.RATE
    write("audio/all.flac", np.concatenate([u.audio for u in utterances]))
    write("data/c/wav.scp", f"all {entry.format('audio/all.flac')}\n")
    write("data/c/segments", "".join(f"u{i} all {max(edges[i] - 0.1, 0)} {edges[i + 1]}\n" for i in (2, 0, 3, 1)))
    write("data/c/text", "".join(f"u{i} {u.text}\n" for i, u in enumerate(utterances)))
    assert recognised_ids(spoken, "data/c") == ["u0", "u1", "u2", "u3"]


@pytest.mark.parametrize(
    "entry", ["touch ran |", "cat a.wav; touch ran |", "cat $(touch ran) |", "sox a.wav -t wav - speed 2 |"]
)
def test_a_command_in_wav_scp_is_never_run(spoken, entry):
    write("c/wav.scp", f"a a.wav\nb {entry}\n")
    assert "wav.scp: line 2: this is a shell command" in fails("recognize", spoken / "plain", "c")
    assert not Path("ran").exists()


def test_kaldi_segments_name_their_channels(spoken):
    utterances = [digits.Utterance(number) for number in UTTERANCES]
    tracks = np.zeros((max(len(u.audio) for u in utterances), 4))
    for i, u in enumerate(utterances):
        tracks[: len(u.audio), i] = u.audio
    write("c/all.wav", tracks)
    write("c/wav.scp", "all all.wav\n")
    write("c/segments", "".join(f"u{i} all 0 -1 {channel}\n" for i, channel in enumerate("0B23")))
    write("c/text", "".join(f"u{i} {u.text}\n" for i, u in enumerate(utterances)))
    assert recognised_ids(spoken, "c") == ["u0", "u1", "u2", "u3"]


@pytest.mark.parametrize("gains", [(1, -1), (0, 1, -0.8), (1, 1, -1, -1)])
def test_an_inverted_channel_does_not_cancel_the_others(spoken, gains):
    for i, u in enumerate(map(digits.Utterance, UTTERANCES)):
        write(f"c/{i}.wav", np.outer(np.concatenate([np.zeros(9000 * i), u.audio]), gains))
        write(f"c/{i}.txt", u.text.replace(" ", " — ", 1))
    assert len(recognised_ids(spoken, "c")) == 4


def write_timit(part, numbers):
    spellings = {"t": ["tcl", "t"], "k": ["kcl", "k"], "ax": ["ax-h"], "uw": ["ux"]}
    for number, u in zip(numbers, map(digits.Utterance, numbers), strict=True):
        labels = [(0, u.phones[0][0], "h#"), (0, 0, "q")]
        labels += [(a, b, name) for a, b, phone in u.phones for name in spellings.get(phone, [phone])]
        for sentence in (f"SX{number}", "SA1"):
            stem = f"TIMIT/{part}/DR1/{u.voice.upper()}/{sentence}"
            write(f"{stem}.WAV", u.audio)
            write(f"{stem}.TXT", f"0 {len(u.audio)} {u.text.capitalize()}.\n")
            for extension, rows in (("PHN", labels), ("WRD", u.words)):
                write(f"{stem}.{extension}", "".join(f"{a} {b} {name}\n" for a, b, name in rows))


def test_timit_as_it_ships(spoken):
    write_timit("TRAIN", range(60))
    write_timit("TEST", UTTERANCES)
    leeward("train", "TIMIT", "--context", "none", "--mask", "none", "-o", "model")
    leeward("recognize", "model", "TIMIT", "--phones", "-o", "phones.ctm")
    found = ctm(Path("phones.ctm").read_text())
    assert sorted(found) == ["AWB_SX1001", "KAL16_SX1000", "RMS_SX1002", "SLT_SX1003"]
    assert {"cl", "uw"} <= {phone[2] for phones in found.values() for phone in phones}
    result = score("TIMIT", "phones.ctm", "--phones")
    assert result["words"] == sum(len(digits.Utterance(number).phones) for number in UTTERANCES)
    assert result["accuracy"] > 85
    leeward("align", "model", "TIMIT/TEST", "--phones", "-o", "aligned.ctm")
    assert score("TIMIT/TEST", "aligned.ctm", "--phones")["accuracy"] == 100
    assert len(recognised_ids(spoken, "TIMIT")) == 4
