"""Every table that is read gives the clean file's result when Windows or a spreadsheet has saved it."""

import csv
import io
import shutil
from pathlib import Path

import pytest
import soundfile as sf
from tools import fails, leeward, score

ARPA = [
    ["\\data\\"],
    ["ngram 1=4"],
    [],
    ["\\1-grams:"],
    ["-99", "<s>", "0"],
    ["-0.5", "</s>"],
    ["-5E-01", "one", "0"],
    ["-0.5", "seven", "0"],
    ["\\end\\"],
]


def saver(encoding, extension=".txt", delimiter="\t", quoting=csv.QUOTE_MINIMAL, header=False, newline="\r\n"):
    def save(stem, rows, names=()):
        rows, text = [names] * (header and bool(names)) + rows + [[]], io.StringIO()
        padded = ([*row, *[""] * (1 + max(map(len, rows)) - len(row))] for row in rows)
        csv.writer(text, delimiter=delimiter, quoting=quoting, lineterminator=newline).writerows(padded)
        Path(stem + extension).write_bytes(text.getvalue().encode(encoding))
        return stem + extension

    return save


def plain(stem, rows, names=()):
    Path(stem).write_text("".join(" ".join(row) + "\n" for row in rows))
    return stem


TEXTS = {
    "Notepad": saver("utf-8-sig"),
    "Unicode text": saver("utf-16"),
    "old Mac": saver("utf-8", newline="\r"),
}
SHEETS = {
    "all quoted": saver("utf-8", ".tsv", quoting=csv.QUOTE_ALL, header=True),
    "CSV": saver("utf-8-sig", ".csv", ",", header=True),
    "CSV with semicolons": saver("utf-8-sig", ".csv", ";"),
}
every_saver = pytest.mark.parametrize("save", (TEXTS | SHEETS).values(), ids=TEXTS | SHEETS)


@every_saver
@pytest.mark.parametrize(
    ("rows", "names"),
    [
        ([["u1", 'Well, "l’œuf"; 你好'], ["u2", "yes"]], ["ID", "Text"]),
        ([['Well, "l’œuf"; 你好', "(u1)"], ["yes", "(u2)"]], ["words", "id"]),
        (
            [["u1", "1", f"{i}", "0.5", word] for i, word in enumerate(["Well,", "l’œuf", "你好"])]
            + [["u2", "1", "0", "0.5", "yes"]],
            ["id", "channel", "start", "duration", "word"],
        ),
    ],
    ids=["text", "trn", "CTM"],
)
def test_transcripts(save, rows, names):
    result = score(save("ref", rows, names), plain("hyp", [["u1", "well l'ŒUF 你好"], ["u2", "no"]]))
    assert [result[key] for key in ("words", "substitutions", "deletions", "insertions")] == [4, 1, 0, 0]


@every_saver
def test_a_corpus_and_its_lexicon(spoken, save):
    shutil.copytree(spoken / "test", "c", ignore=shutil.ignore_patterns("text"))
    text, lexicon = (
        [line.split(None, 1) for line in (spoken / name).read_text().splitlines()] for name in ("test/text", "lexicon")
    )
    save("c/text", text, ["File", "Transcript"])
    saved = save("lexicon", [[word.upper(), phones] for word, phones in lexicon], ["Word", "Phones"])
    wanted = leeward("align", spoken / "plain", spoken / "test", "--phones")
    got = leeward("align", spoken / "plain", "c", "--phones", "--lexicon", saved)
    assert (got.stdout, got.stderr) == (wanted.stdout, b"")


@pytest.mark.parametrize("save", TEXTS.values(), ids=TEXTS)
def test_arpa_kaldi_tables_and_labels(spoken, gust, save):
    def results(write, folder):
        Path(folder).mkdir()
        tables = {"wav.scp": [["a", str(spoken / "test/awb/awb-1001.wav")]], "segments": [["u", "a", "0", "1.5"]]}
        for name, rows in tables.items():
            Path(write("table", rows)).rename(f"{folder}/{name}")
        Path(write("labels", [["0.5", "1.0", "speech"]])).rename(f"{folder}.txt")
        leeward("clean", gust, "--method", "subtract", "--oracle", f"{folder}.txt", "-o", f"{folder}.wav")
        heard = leeward("recognize", spoken / "plain", folder, "--lm", write("lm", ARPA)).stdout
        assert heard
        return heard, sf.read(f"{folder}.wav")[0].tolist()

    assert results(save, "saved") == results(plain, "plain")


def test_cmudicts_latin_1_entry_is_named_and_left_out(spoken):
    Path("lexicon").write_bytes(b"d\xe9j\xe0 d ey\n" + (spoken / "lexicon").read_bytes())
    for command in (("train", spoken / "test", "--mask", "none"), ("recognize", spoken / "plain", spoken / "test")):
        assert b"lexicon: line 1 is not UTF-8" in leeward(*command, "--lexicon", "lexicon", "-fo", "out").stderr


def test_quotes_that_are_not_a_cells_stay():
    plain("lexicon", [['"quote\t"k w'], ['one\tw "a n'], ['two\t"t u"x']])
    result = score(
        plain("ref", [["a", "one two"]]), plain("hyp", [["a", 'w "a n "t u"x']]), "--phones", "--lexicon", "lexicon"
    )
    assert (result["words"], result["accuracy"]) == (5, 100)


def test_what_is_ambiguous_is_refused_with_its_line_and_cure():
    saver("cp1252")("ref", [["a", "tea"], ["b", "café"]])
    assert "ref.txt: line 2: this is not UTF-8 text; save the file as UTF-8" in fails("score", "ref.txt", "ref.txt")
    saver("utf-8", ".ctm")("ref", [["a", "1", "0,5", "0,25", "tea"]])
    assert "with a point in its numbers" in fails("score", "ref.ctm", "ref.ctm")
