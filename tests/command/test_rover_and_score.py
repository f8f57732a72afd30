import json
import random
import re
from pathlib import Path

import pytest
from tools import ctm, fails, leeward, run, score


def garbled(words, chance, rng):
    result = []
    for word in words:
        luck = rng.random()
        result += [] if luck < chance else [rng.choice("abcdefgh") if luck < 2 * chance else word]
        result += [rng.choice("abcdefgh")] if rng.random() < chance else []
    return result


def sentences(rng):
    return {f"s_{i:03}": rng.choices("abcdefgh", k=rng.randint(4, 12)) for i in range(200)}


def counts(result):
    return tuple(result[name] for name in ("words", "substitutions", "deletions", "insertions"))


def scored(reference, hypothesis, suffix=""):
    for name, content in (("ref", reference), ("hyp", hypothesis)):
        Path(name + suffix).write_bytes(content if isinstance(content, bytes) else content.encode())
    return score("ref" + suffix, "hyp" + suffix)


def voted(*hypotheses, options=()):
    for i, content in enumerate(hypotheses):
        Path(f"h{i}").write_text(content)
    result = leeward("rover", *(f"h{i}" for i in range(len(hypotheses))), *options)
    return {id: " ".join(word[2] for word in words) for id, words in ctm(result.stdout.decode()).items()}


def test_score_agrees_with_sclite():
    rng = random.Random(0)
    said = sentences(rng)
    heard = {id: garbled(words, 0.25, rng) for id, words in said.items()}
    said["s_900"], heard["s_900"] = list("abcde"), list("pqrab")  # six errors, where Levenshtein has five
    said["s_901"], heard["s_901"] = ["a { b / c / @ } d { e / @ } f"], list("acdf")
    ours = scored(*("".join(f"{' '.join(w)} ({id})\n" for id, w in text.items()) for text in (said, heard)), ".trn")
    report = run(
        "sctk", "sclite", "-r", "ref.trn", "trn", "-h", "hyp.trn", "trn", "-i", "spu_id", "-o", "pra", "stdout"
    )
    found = re.findall(r"id: \((\S+)\)\nScores: \(#C #S #D #I\) (\d+) (\d+) (\d+) (\d+)", report.stdout.decode())
    theirs = {id: (int(c) + int(s) + int(d), int(s), int(d), int(i)) for id, c, s, d, i in found}
    assert {utterance["id"]: counts(utterance) for utterance in ours["utterances"]} == theirs
    words, *errors = counts(ours)
    assert ours["accuracy"] == pytest.approx(100 * (words - sum(errors)) / words)


@pytest.mark.parametrize(
    ("theirs", "ours"),
    [
        ("-m meth1", ""),
        ("-m meth1 -T", "--align time"),
        ("-m meth1 -a 0.4 -c 0.6", "--vote confidence --alpha 0.4 --null-confidence 0.6"),
        ("-m maxconf -a 0.5 -c 0.5", "--vote max-confidence"),
    ],
)
def test_rover_agrees_with_sctk(theirs, ours):
    rng = random.Random(1)
    said, inputs = sentences(rng), []
    for system in range(3):
        lines = []
        for id, words in said.items():
            for i, spoken in enumerate(words):
                heard = garbled([spoken], 0.1, rng)
                edges = sorted(
                    [i + rng.uniform(0, 0.2), i + rng.uniform(0.8, 1), *(i + rng.uniform(0.3, 0.7) for _ in heard[1:])]
                )
                for start, end, word in zip(edges, edges[1:], heard, strict=False):
                    lines.append(f"{id} 1 {start / 3:.3f} {(end - start) / 3:.3f} {word} {rng.random():.4f}\n")
        Path(f"{system}.ctm").write_text("".join(lines) + "zz 1 0.0 1.0 @ 1\n")  # or SCTK may lose the last
        inputs += ["-h", f"{system}.ctm", "ctm"]
    run("sctk", "rover", *inputs, "-o", "theirs.ctm", *theirs.split())
    leeward("rover", *inputs[1::3], "-o", "ours.ctm", *ours.split())
    a, b = (ctm(Path(name).read_text()) for name in ("theirs.ctm", "ours.ctm"))
    if "-T" in theirs:  # SCTK may leave its words out of order
        a = {id: sorted(words) for id, words in a.items()}
    # Where the systems differ most, the alignment may fall another way.
    assert sum([word[2] for word in a[id]] != [word[2] for word in b[id]] for id in said) <= len(said) // 20


def test_rover_survives_what_sctk_does_not():
    full = "b 1 0.5 0.2 World 0.9\nb 1 0.1 0.3 Hello -1\nc 1 0 0.1 yes\n"
    assert voted("", full, full) == {"b": "Hello World", "c": "yes"}
    assert voted(full, "b hello world\n", "hello word (b)\n") == {"b": "Hello World"}
    assert b"h1: lacks 1 of 2 utterances" in leeward("rover", "h0", "h1").stderr
    assert "h1: has no word times" in fails("rover", "h0", "h1", "--align", "time")
    assert "out.srt: this command writes .ctm" in fails("rover", "h0", "h1", "-o", "out.srt", status=2)


def test_rover_keeps_channels_apart():
    call = "a A 0.0 1.0 hello\na B 0.5 1.0 hi\na A 2.0 1.0 there\n"
    assert voted(call, call.replace("0.5", "2.5"), call) == {"a": "hello there hi"}


def test_rover_reads_whisper():
    timed = [
        {"word": f" {w}", "start": i, "end": i + 1, "probability": 0.9}
        for i, w in enumerate(["It’s", "cold,", "Anne."])
    ]
    for name, segment in {"a": {"words": timed}, "b": {"text": " It's gold, Anne!", "avg_logprob": -0.2}}.items():
        Path(name).mkdir()
        Path(f"{name}/clip.json").write_text(json.dumps({"text": "", "segments": [segment]}))
    Path("other.json").write_text(json.dumps({"text": "its cold and"}))
    for inputs in (("a", "b", "other.json"), ("a/clip.json", "b/clip.json", "other.json")):
        leeward("rover", *inputs, "-o", "out.txt", "-f")
        assert Path("out.txt").read_text() == "clip It’s cold Anne\n"


def test_two_hours_in_one_utterance():
    rng = random.Random(2)
    said = [f"w{rng.randrange(3000)}" for _ in range(14000)]
    heard = [
        " ".join(
            [
                "talk",
                *(f"x{system}" if i % 10 == system else w for i, w in enumerate(said) if i % 50 != 6 + 10 * system),
            ]
        )
        for system in range(3)
    ]
    assert counts(scored(" ".join(["talk", *said]), heard[0])) == (14000, 1400, 280, 0)
    assert voted(*heard) == {"talk": " ".join(said)}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_text_as_windows_saves_it(encoding):
    reference = "\r\nu1\tL’ŒUF  Straße\u00a0e\u0301te\u0301 \r\n\r\nu2\t{laugh} <unk> 你好\r\n".encode(encoding)
    assert counts(scored(reference, "u2 {laugh} <UNK> 你好\nu1 l'œuf STRASSE été")) == (6, 0, 0, 0)


def test_missing_and_empty_utterances():
    result = scored("a one two\nb three\nc\n", "c four five\nb three\nz six\n")
    assert (*counts(result), result["missing"], result["unknown"]) == (3, 0, 2, 2, 1, 1)
    assert counts(scored("a one two\n", "")) == (2, 0, 2, 0)
    assert counts(scored("", "a one\n")) == (0, 0, 0, 1)
    assert scored("a\n", "a one\n")["accuracy"] is None


def test_phones_are_scored_against_first_pronunciations():
    Path("lexicon").write_text("read r E d\nread(2) r i d\nray r e\n")
    Path("ref").write_text("a READ RAY\nb unknown\n")
    Path("hyp").write_text("a sil R E D SIL r E\nb r\n")
    assert counts(score("ref", "hyp", "--phones", "--lexicon", "lexicon")) == (5, 1, 0, 0)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"a 1 0.0 0.1 x\na 1 0,1 0,2 y\na 1 0.3 0.1 z\n", "hyp: line 2: expected ID CHANNEL"),
        (b"a one\nb caf\xe9\n", "hyp: line 2: this is not UTF-8"),
        (b"a one\na two\n", "hyp: line 2: the ID a comes twice"),
        (b"other one\n", "hyp: has none of the IDs"),
    ],
)
def test_bad_hypotheses_are_refused_by_line(content, cause):
    Path("ref").write_text("a one\n")
    Path("hyp").write_bytes(content)
    assert cause in fails("score", "ref", "hyp")
