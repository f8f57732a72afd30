"""Transcripts as other programs and people write them."""

import json
import random
import re
from pathlib import Path

import pytest
from test_rover_and_score import counts, garbled, scored
from tools import ctm, fails, leeward, run, score

SAID = "A well-known tower, 3.5 miles off — it's 'very tall'."
PIECES = [" A", " well", "-known", " tower,", " 3", ".5", " miles", " off", " —", " it", "'s", " 'very", " tall", "'."]
WORDS = ["A", "well-known", "tower", "3.5", "miles", "off", "it's", "very", "tall"]


def whisper(pieces, text=SAID):
    words = [{"word": w, "start": i, "end": i + 1, "probability": 0.9} for i, w in enumerate(pieces)]
    return {"segments": [{"start": 0, "end": len(pieces), "text": text, "words": words}]}


def offsets(i):
    return {"from": 1000 * i, "to": 1000 * (i + 1)}


def whisperx():
    result = whisper(SAID.split())
    result["segments"][0]["words"][3] = {"word": "3.5"}
    return result


TOKENS = [{"text": w, "offsets": offsets(i), "p": 0.9} for i, w in enumerate(PIECES)]
TIMED = {
    "Whisper": (whisper(PIECES), (4, 6)),
    "WhisperX": (whisperx(), (3, 4)),
    "whisper.cpp's tokens": (
        {"transcription": [{"text": " " + SAID, "tokens": [{"text": "[_BEG_]"}, *TOKENS, {"text": "[_TT_9]"}]}]},
        (4, 6),
    ),
    "whisper.cpp's shortest segments": ({"transcription": [{"text": "", "offsets": offsets(0)}, *TOKENS]}, (4, 6)),
}


@pytest.mark.parametrize(("content", "numeral"), TIMED.values(), ids=TIMED)
def test_word_times_do_not_change_the_words(content, numeral):
    Path("talk.wav.json").write_text(json.dumps(content, indent="\t"))
    found = ctm(leeward("rover", "talk.wav.json", "talk.wav.json", "--align", "time").stdout.decode())["talk"]
    assert [word[2] for word in found] == WORDS
    assert found[3][:2] == pytest.approx(numeral)
    Path("ref").write_text(f"talk {SAID}\n")
    assert counts(score("ref", "talk.wav.json")) == (9, 0, 0, 0)


def test_whisper_cpp_without_word_times_and_with_half_characters():
    tokens = [{"text": " caf\udcc3", "offsets": offsets(0)}, {"text": "\udca9", "offsets": offsets(1)}]
    segments = [{"text": " café", "tokens": tokens}, {"text": " [BLANK_AUDIO]"}, {"text": " au lait."}]
    content = json.dumps({"transcription": segments}, ensure_ascii=False)
    Path("a.json").write_bytes(content.encode(errors="surrogateescape"))
    Path("ref").write_text("a café au lait\n")
    assert counts(score("ref", "a.json")) == (3, 0, 0, 0)


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("One, two — three.", "one two three"),
        ("one—two--three – four - five ... six ?", "one two three four five six"),
        ("a 'smart guy'. ‘Go,’ he said; 'no'", "a smart guy go he said no"),
        ("so.' (As it were), “(yes)”", "so as it were yes"),
        ("« Oui ! » 「はい」", "oui はい"),
    ],
)
def test_punctuation_is_no_word_on_either_side(written, said):
    for pair in ((written, said), (said, written)):
        assert counts(scored(*(f"u {text}\n" for text in pair))) == (len(said.split()), 0, 0, 0)


def test_what_is_not_punctuation_counts():
    assert counts(scored("u the dogs' bowl & 'em [noise] th-\n", "u the dogs bowl em noise th\n")) == (7, 4, 1, 0)
    Path("ref").write_text("u ? @ a\n")
    assert score("ref", "ref", "--phones")["words"] == 3


def sclite(*arguments):
    report = run("sctk", "sclite", *arguments, "-o", "pra", "stdout").stdout.decode()
    c, s, d, i = map(
        sum, zip(*(map(int, row) for row in re.findall(r"#I\) (\d+) (\d+) (\d+) (\d+)", report)), strict=True)
    )
    return c + s + d, s, d, i


def test_choices_and_null_words_agree_with_sclite():
    reference = "one {two/too} @ three { four/@} (s_1)\ni am {going to/gonna} go { a b / c / @ } {x y/y z} (s_2)\n"
    for first, second in (("one too three", "i am gonna go y z"), ("one @ to three four", "i am gonna to go a b x z")):
        ours = counts(scored(reference, f"{first} (s_1)\n{second} (s_2)\n", ".trn"))
        assert ours == sclite("-r", "ref.trn", "trn", "-h", "hyp.trn", "trn", "-i", "spu_id")


def test_an_stm_agrees_with_sclite():
    rng, segments, heard = random.Random(3), [';; LABEL "O" "Overall" "All"'], []
    for recording, channel in (("call", "A"), ("call", "B"), ("news", "1")):
        for start in range(0, 200, 10):
            said = rng.choices("abcdefgh", k=rng.choice([0, 3, 5, 7]))
            text = "IGNORE_TIME_SEGMENT_IN_SCORING" if start == 50 else " ".join(said)
            segments.append(f"{recording} {channel} anne {start + 1}.00 {start + 8}.00 <O> {text}")
            words = garbled(said or ["a"], 0.15, rng)
            times = sorted(rng.uniform(start, start + 9.5) for _ in words)
            heard += [f"{recording} {channel} {t:.2f} 0.10 {w}" for t, w in zip(times, words, strict=True)]
    Path("ref.stm").write_text("\n".join(segments) + "\n")
    Path("hyp.ctm").write_text("\n".join(heard) + "\n")
    theirs = sclite("-r", "ref.stm", "stm", "-h", "hyp.ctm", "ctm")
    assert counts(score("ref.stm", "hyp.ctm")) == theirs
    assert counts(score(Path("ref.stm").rename("ref"), "hyp.ctm")) == theirs


def test_an_stm_and_words_without_times():
    reference = "a 1 anne 0.0 1.5 one two\na 1 gap 1.5 2.0 ignore_time_segment_in_scoring\na 1 bo 2.0 3.0 three\n"
    assert counts(scored(reference, "a one two tree\n")) == (3, 1, 0, 0)


@pytest.mark.parametrize(
    "table",
    [
        'ID,Text,Speaker\nu1,"Yes, please",Anne\nu2,no,Bo\n',
        "Speaker;Notes;Transcript;Utterance ID\nAnne;windy day;Yes, please;u1\nBo;;no;u2\n;;;\n",
        "client_id,path,sentence,up_votes\n7f,clips/u1.mp3,Yes please,2\n9c,clips/u2.mp3,no,3\n",
        "sep=,\r\nInterviews on the ridge\r\n\r\nID,Text\r\nu1,Yes please\r\nu2,no\r\n",
        "file_name,transcription\nu1.wav,Yes, please\nu2.wav,no\n",
    ],
)
def test_only_the_text_column_is_words(table):
    Path("ref.csv").write_text(table)
    Path("hyp").write_text("u1 yes please\nu2 no\n")
    assert counts(score("ref.csv", "hyp")) == (3, 0, 0, 0)


def text_grid(tiers, short=False):
    lines = ["xmin = 0", "xmax = 9", "tiers? <exists>", f"size = {len(tiers)}", "item []:"]
    for i, (name, labels) in enumerate(tiers.items(), 1):
        kind = "IntervalTier" if len(labels[0]) == 3 else "TextTier"
        lines += [f"item [{i}]:", f'class = "{kind}"', f'name = "{name}"', "xmin = 0", "xmax = 9"]
        lines.append(f"intervals: size = {len(labels)}")
        for j, (*times, text) in enumerate(labels, 1):
            lines += [f"intervals [{j}]:", *(f"x = {t}" for t in times), 'text = "{}"'.format(text.replace('"', '""'))]
    if short:
        lines = [line.split(" = ", 1)[-1].removeprefix("tiers? ") for line in lines if not line.endswith(":")]
    return 'File type = "ooTextFile"\nObject class = "TextGrid"\n\n' + " \n    ".join(lines) + "\n"


@pytest.mark.parametrize(("short", "encoding"), [(False, "utf-8"), (True, "utf-8"), (False, "utf-16")])
def test_text_grids(short, encoding):
    tiers = {
        "anne - phones": [(0, 1, "n"), (1, 2, "ow"), (2, 9, "sil")],
        "anne - words": [(0, 2, '"No,"'), (2, 5, ""), (5, 9, "café")],
        "bo - words": [(0, 3, ""), (3, 4, "x=1"), (4, 9, "sp")],
        "bells": [(2.5, "ding")],
    }
    Path("talk.TextGrid").write_text(text_grid(tiers, short), encoding, newline="\r\n")
    Path("words").write_text("talk no x=1 café\n")
    Path("phones").write_text("talk n ow\n")
    assert counts(score("talk.TextGrid", "words")) == counts(score("words", ".")) == (3, 0, 0, 0)
    assert counts(score("phones", "talk.TextGrid", "--phones")) == (2, 0, 0, 0)


def test_a_text_grid_of_speakers_and_one_cut_short():
    content = text_grid({"anne": [(0, 2, "Hello there."), (4, 5, "Good.")], "bo": [(2, 4, "Hi,\nAnne!")]})
    Path("talk.TextGrid").write_text(content)
    Path("hyp").write_text("talk hello there hi anne good\n")
    assert counts(score("talk.TextGrid", "hyp")) == (5, 0, 0, 0)
    Path("talk.TextGrid").write_text(content[:-20])
    assert re.search(r"talk.TextGrid: line \d+: the TextGrid is cut short", fails("score", "talk.TextGrid", "hyp"))


def test_a_lexicon_with_one_latin_1_line():
    Path("lexicon").write_bytes(b";;; CMUdict\nA  AH\nD\xc9J\xc0  D EY JH AA\nGO  G OW\n")
    Path("ref").write_text("u go\n")
    Path("hyp").write_text("u G OW\n")
    result = leeward("score", "ref", "hyp", "--phones", "--lexicon", "lexicon", "--json")
    assert b"lexicon: line 3 is not UTF-8 text, and is left out" in result.stderr
    assert json.loads(result.stdout)["accuracy"] == 100
    Path("lexicon").write_bytes(b"go g o\n\xe9t\xe9 e t e\nl\xe0 l a\n")
    assert "line 2: this is not UTF-8" in fails("score", "ref", "hyp", "--phones", "--lexicon", "lexicon")
