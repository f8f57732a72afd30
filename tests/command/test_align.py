"""align, with the built-in model. Flite gives speech whose times are known, and LibriVox a real reader."""

import json
import re
import shutil
from functools import cache
from pathlib import Path

import leeward as package
import numpy as np
import pytest
import soundfile as sf
from tools import READINGS, ROOT, ctm, fails, ffmpeg, leeward, run

RATE = 16000
# As written, and as said.
PROSE = [
    ("Dr. Okonkwo-Brandt paid $3.50 for it in 1984.", "doctor okonkwo brandt paid three dollars and fifty cents "
     "for it in nineteen eighty four"),
    ("“Who’s there?” asked Zoë Trelvanick.", "who's there asked zoe trelvanick"),
    ("On March 3rd, at 9:05 a.m., the wind—rising all night—reached 120 km/h on the ridge above the village, and "
     "nobody slept.", "on march third, at nine oh five ay em, the wind rising all night reached a hundred and twenty "
     "kilometers per hour on the ridge above the village, and nobody slept"),
    ('Salt & pepper cost 12% "more" at the BBC.', "salt and pepper cost twelve percent more at the bee bee see"),
]  # fmt: skip
SCRIPT = " ".join(written for written, _ in PROSE)
READ = [
    "And Mr. John Dashwood had then leisure to consider how much there might be prudently in his power to do for them.",
    "He was not an ill-disposed young man.",
    "Unless to be rather cold-hearted and rather selfish is to be ill-disposed.",
    "Had he married a more a amiable woman, he might have been made still more respectable than he was.",
    "He might even have been made amiable himself.",
]
OTHER = "Seven ships left the harbour before dawn, carrying timber and wool to the southern islands."


@cache
def reading(number):
    return sf.read(sorted(READINGS.glob("*.wav"))[number])[0]


def write_talk(path, clips):
    """Returns when each clip starts, and the end."""
    sf.write(path, np.concatenate(clips), RATE)
    return np.cumsum([0, *map(len, clips)]) / RATE


@pytest.fixture(scope="module")
def prose(tmp_path_factory):
    """A folder with talk.wav and talk.txt, and when each sentence starts and ends."""
    folder, clips, spans = tmp_path_factory.mktemp("prose"), [], []
    for _, said in PROSE:
        printed = run("flite", "-voice", "rms", "-psdur", "-t", said, "-o", folder / "talk.wav").stdout.decode()
        ends = [float(field.split(":")[1]) + sum(map(len, clips)) / RATE for field in printed.split()]
        spans.append((ends[0], ends[-2]))
        clips += [sf.read(folder / "talk.wav")[0], np.zeros(RATE // 2)]
    write_talk(folder / "talk.wav", clips)
    (folder / "talk.txt").write_text(SCRIPT)
    return folder, spans


def align(audio, script, output="out.json", *options):
    """The messages."""
    Path("script.txt").write_text(script)
    return leeward("align", "english", audio, "--text", "script.txt", "-o", output, "-f", *options).stderr.decode()


def saved(path="out.json"):
    return json.loads(Path(path).read_text())


def words_in(result):
    return [word for sentence in result["segments"] for word in sentence["words"]]


def cues_by_ffmpeg(path):
    """(start, end, text), by way of ASS, where markup would show."""
    events = [line.split(",", 9) for line in ffmpeg("-i", path, "-f", "ass", "-").decode().splitlines()]

    def seconds(clock):
        return np.dot([3600, 60, 1], [float(part) for part in clock.split(":")])

    return [(seconds(x[1]), seconds(x[2]), x[9]) for x in events if x[0].startswith("Dialogue")]


def tiers_by_praat(path):
    Path("list.praat").write_text(f"""Read from file: "{Path(path).resolve()}"
tiers = Get number of tiers
for tier to tiers
    name$ = Get tier name: tier
    intervals = Get number of intervals: tier
    for i to intervals
        start = Get start time of interval: tier, i
        end = Get end time of interval: tier, i
        label$ = Get label of interval: tier, i
        appendInfoLine: name$, tab$, start, tab$, end, tab$, label$
    endfor
endfor
""")
    tiers = {}
    for line in run("praat_nogui", "--no-pref-files", "--utf8", "--run", "list.praat").stdout.decode().splitlines():
        name, start, end, label = line.split("\t")
        tiers.setdefault(name, []).extend([(float(start), float(end), label)] * bool(label))
    return tiers


def test_the_model_is_under_10_mb():
    assert sum(path.stat().st_size for path in ROOT.glob("models/english.*")) < 10e6


@pytest.mark.parametrize("snr", [None, 0])
def test_a_script_as_a_person_writes_it(prose, snr):
    folder, spans = prose
    audio = folder / "talk.wav"
    if snr is not None:
        leeward("mix", audio, "--noise", "wind", "--snr", snr, "-o", audio := "windy.wav")
    assert align(audio, SCRIPT) == ""
    sentences = saved()["segments"]
    assert [sentence["text"] for sentence in sentences] == [written for written, _ in PROSE]
    assert np.allclose([(x["start"], x["end"]) for x in sentences], spans, atol=0.15)
    phones = {word["word"]: " ".join(x["phone"] for x in word["phones"]) for word in words_in(saved())}
    assert re.fullmatch("N AY N T IY N EY T IY F AO R", phones["1984."])
    assert re.fullmatch("TH R IY D .* S EH N T? ?S", phones["$3.50"])
    assert re.fullmatch("T R .. L V .. N IH K", phones["Trelvanick."])


def test_each_format_as_another_program_reads_it(prose):
    audio = prose[0] / "talk.wav"
    for name in ("out.json", "out.ctm", "out.TextGrid", "out.srt", "out.vtt"):
        align(audio, SCRIPT, name)
    words = [(word["start"], word["end"], word["word"]) for word in words_in(saved())]
    assert "".join(text for *_, text in words) == SCRIPT.replace(" ", "")

    tiers = tiers_by_praat("out.TextGrid")
    assert tiers["words"] == words
    assert tiers["phones"] == [(x["start"], x["end"], x["phone"]) for w in words_in(saved()) for x in w["phones"]]
    assert np.allclose(
        [float(x[2]) for x in tiers["confidence"]], [w["confidence"] for w in words_in(saved())], 0, 0.01
    )

    Path("ref.stm").write_text(f"talk 1 reader 0 100 {' '.join(text for *_, text in words)}\n")
    report = run("sctk", "sclite", "-r", "ref.stm", "stm", "-h", "out.ctm", "ctm", "-o", "rsum", "stdout").stdout
    assert re.search(rf"Sum +\| +1 +{len(words)} +\| *{len(words)} +0 +0 +0 ", report.decode())
    assert np.allclose([x[:2] for x in ctm(Path("out.ctm").read_text())["talk"]], [x[:2] for x in words])

    for name in ("out.srt", "out.vtt"):
        cues = cues_by_ffmpeg(name)
        assert "".join(text for *_, text in cues).replace("\\N", "").replace(" ", "") == SCRIPT.replace(" ", "")
        assert {x["start"] for x in saved()["segments"]} < {round(start, 2) for start, *_ in cues}
        assert all(a[0] < a[1] <= b[0] for a, b in zip(cues, cues[1:], strict=False))
        assert all(len(line) <= 42 and text.count("\\N") < 2 for *_, text in cues for line in text.split("\\N"))


def test_subtitles_break_at_a_pause_and_keep_markup_as_text():
    clip = reading(4)
    write_talk("talk.wav", [reading(1), np.zeros(RATE), clip])
    script = "He was not an <ill> disposed young man --> he might even have been made amiable himself"
    for name in ("out.srt", "out.vtt"):
        align("talk.wav", script, name)
        texts = [text.replace("\u2060", "").replace("\\N", " ") for *_, text in cues_by_ffmpeg(name)]
        assert texts == [script[: script.index(" he ")], script[script.index("he m") :]]


def test_subtitles_follow_the_clock_of_a_film(prose):
    folder, spans = prose
    picture = ("-f", "lavfi", "-i", "testsrc=d=30:s=64x48:r=2")
    ffmpeg(*picture, "-itsoffset", 2, "-i", folder / "talk.wav", "-c:a", "flac", "late.mkv")
    align("late.mkv", SCRIPT, "out.srt")
    assert cues_by_ffmpeg("out.srt")[0][0] == pytest.approx(spans[0][0] + 2, abs=0.1)


@pytest.mark.parametrize("snr", [None, 0])
def test_the_rest_aligns_and_each_mismatch_is_named(snr):
    edges = write_talk("talk.wav", [reading(i) for i in range(5)])
    if snr is not None:
        leeward("mix", "talk.wav", "--noise", "wind", "--snr", snr, "-o", "windy.wav")
    lines = [READ[0], READ[1], READ[3], *[OTHER] * 40, READ[4]]
    messages = align("talk.wav" if snr is None else "windy.wav", "\n".join(lines)).splitlines()
    result = saved()
    for sentence, i in zip(result["segments"], (0, 1, 3, 4), strict=True):
        assert sentence["text"] == READ[i]
        assert edges[i] <= sentence["start"] < sentence["end"] <= edges[i + 1]
    assert np.allclose([list(x.values()) for x in result["unscripted"]], [edges[2:4]], atol=0.5)
    assert [x["text"] for x in result["unsaid"]] == [" ".join([OTHER] * 40)]
    assert re.fullmatch(r"leeward: script.txt: has no words for the sound from 00:00:10.* to 00:00:15.*", messages[0])
    assert re.fullmatch(r'leeward: script.txt: line 4: not heard at .*: "Seven ships .* islands."', messages[1])


def test_a_passage_that_comes_again_does_not_draw_the_alignment_ahead():
    edges = write_talk("talk.wav", [reading(i % 5) for i in range(20)])
    kept = [i for i in range(20) if i not in (2, 10)]
    align("talk.wav", " ".join(READ[i % 5] for i in kept))
    assert [np.searchsorted(edges, (x["start"] + x["end"]) / 2) - 1 for x in saved()["segments"]] == kept


def test_a_wrong_word_has_the_least_confidence_and_asides_pass_in_silence():
    sf.write("talk.wav", reading(0), RATE)
    assert align("talk.wav", "NARRATOR: [wind] " + READ[0].replace("power", "pocket")) == ""
    words = words_in(saved())
    assert words[0]["word"] == "And"
    assert min(words, key=lambda word: word["confidence"])["word"] == "pocket"
    assert np.median([word["confidence"] for word in words]) > 0.7


@pytest.mark.parametrize("script", [OTHER, " ".join([OTHER] * 30), "風が強い"], ids=["short", "long", "foreign"])
def test_a_script_for_another_recording_is_refused(script):
    write_talk("talk.wav", [reading(i) for i in range(5)])
    Path("other.txt").write_text(script)
    message = fails("align", "english", "talk.wav", "--text", "other.txt", "-o", "out.srt")
    assert message == "leeward: other.txt: is not what is said in talk.wav\n"
    assert not Path("out.srt").exists()


@pytest.mark.parametrize("samples", [0, 100, 200, 5 * RATE])
def test_silence_is_refused(samples):
    sf.write("talk.wav", np.zeros(samples), RATE)
    Path("talk.txt").write_text(READ[1])
    assert "is not what is said" in fails("align", "english", "talk.wav", "--text", "talk.txt")


def test_a_corpus_names_its_mismatches_and_refuses_a_wrong_text():
    Path("c").mkdir()
    edges = write_talk("c/cut.wav", [reading(i) for i in range(3)])
    sf.write("c/right.wav", reading(1), RATE)
    sf.write("c/wrong.wav", reading(2), RATE)
    Path("c/text").write_text(f"cut {READ[0]} {READ[2]}\nright {READ[1]}\nwrong {OTHER}\n")
    message = fails("align", "english", "c", "-o", "all.TextGrid")
    assert "wrong: the audio does not fit its text" in message
    assert "the text of cut: has no words for the sound from 00:00:07" in message
    tiers = tiers_by_praat("all.TextGrid")
    assert [label for *_, label in tiers["right - words"]] == READ[1].split()
    assert edges[2] < tiers["cut - words"][len(READ[0].split())][0] < edges[2] + 0.5
    assert "-o FOLDER/" in fails("align", "english", "c", "-o", "all.srt", status=2)
    fails("align", "english", "c", "-o", "each/", "--format", "srt")
    assert sorted(path.name for path in Path("each").iterdir()) == ["cut.srt", "right.srt"]
    assert "exists already" in fails("align", "english", "c", "-o", "each", "--format", "srt")


def test_wrong_calls(prose):
    shutil.copytree(prose[0], "c")
    call = ("align", "english", "c/talk.wav", "--text", "c/talk.txt")
    assert ".TextGrid" in fails(*call, "-o", "out.docx", status=2)
    assert "--phones" in fails(*call, "-o", "out.srt", "--phones", status=2)
    assert "--text" in fails(*call[:3], status=2)
    assert "is an input" in fails(*call, "-o", "c/talk.txt", "-f")
    assert "is an input" in fails("align", "english", "c", "-o", "c/talk.txt", "-f")
    Path("c/talk.txt").write_text("— … —")
    assert "c/talk.txt: holds no words" in fails(*call)


def test_a_lexicon_of_ones_own_overrules_the_models():
    sf.write("talk.wav", reading(1), RATE)
    Path("names").write_bytes(b"Q7 1 Y AH1 NG\nD\xc9J\xc0 1 D EY2 JH AA1\nGO 1 G OW1\n")
    message = align("talk.wav", READ[1].replace("young", "Q7"), "out.json", "--lexicon", "names")
    assert "names: line 2 is not UTF-8 text, and is left out" in message
    assert [x["phone"] for x in words_in(saved())[-2]["phones"]] == ["Y", "AH", "NG"]


def test_its_own_outputs_serve_as_scripts():
    sf.write("talk.wav", reading(2), RATE)
    wanted = None
    for name in ("a.TextGrid", "a.ctm", "a.srt", "a.vtt", "a.json"):
        align("talk.wav", READ[2], name)
        found = ctm(leeward("align", "english", "talk.wav", "--text", name).stdout.decode())["talk"]
        assert [x[:2] for x in found] == (wanted := wanted or [x[:2] for x in found])
    assert len(wanted) == len(READ[2].split())


def test_sparse_speech_in_digital_silence_and_wind():
    edges = write_talk("talk.wav", [x for i in (1, 4) for x in (np.zeros(20 * RATE), reading(i))])
    leeward("mix", "talk.wav", "--noise", "wind", "--snr", -5, "-o", "windy.wav")
    for audio in ("talk.wav", "windy.wav"):
        align(audio, f"{READ[1]} {READ[4]}")
        assert saved()["unsaid"] == []
        assert np.allclose([(x["start"], x["end"]) for x in saved()["segments"]], [edges[1:3], edges[3:]], atol=0.6)


def test_python_gives_the_same(prose):
    audio, text = prose[0] / "talk.wav", prose[0] / "talk.txt"
    align(audio, SCRIPT, "out.srt")
    align(audio, SCRIPT)
    words = package.align("english", audio, text=text, output="python.srt")["talk"]
    assert Path("python.srt").read_bytes() == Path("out.srt").read_bytes()
    assert words == [(x["word"], x["start"], x["end"], x["confidence"]) for x in words_in(saved())]
    assert package.align(package.Model.english(), *sf.read(audio), script=SCRIPT) == {"audio": words}
    with pytest.warns(UserWarning, match="the script: line 1: not heard"):
        package.align("english", reading(1), RATE, script=f"{READ[1]} {OTHER}")
    with pytest.raises(RuntimeError, match="is not what is said"):
        package.align("english", audio, script=OTHER)


def test_threads_and_pipes_change_nothing():
    write_talk("talk.wav", [reading(i % 5) for i in range(10)])
    align("talk.wav", " ".join(READ * 2), "out.json", "--threads", 1)
    call = ("align", "english", "-", "--text", "script.txt", "--format", "json", "--threads", 4)
    assert json.loads(leeward(*call, input=Path("talk.wav").read_bytes()).stdout) == saved() | {"id": "stdin"}


def test_english_recognises():
    sf.write("talk.wav", reading(1), RATE)
    assert (
        "he was not"
        in " ".join(x[2] for x in ctm(leeward("recognize", "english", "talk.wav").stdout.decode())["talk"]).lower()
    )
