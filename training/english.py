"""Trains the built-in English model. `make english` runs it; docs/english.md describes the result."""

import argparse
import json
import struct
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parents[1]
LEARNERS, LEARNERS_COMMIT = "jimbozhang/speechocean762", "613968e"
UTTERANCES_PER_LEARNER = 4
SIZE = ("--states", "600", "--gaussians", "6")
MEMBERS = ("none", "babble@15", "steady", "wind")
MASK_BYTES = 5 * 16000 * 2
MOST_BYTES = 10_000_000

Utterance = tuple[str, str, Path, str]  # ID, speaker, audio, words


def readers(folder: Path) -> Iterator[Utterance]:
    for table in sorted(folder.rglob("*.trans.txt")):
        for name, words in (line.split(maxsplit=1) for line in table.read_text().splitlines()):
            yield name, name.split("-")[0], table.with_name(f"{name}.opus"), words


def learners(folder: Path) -> Iterator[Utterance]:
    """A little of each of many children and adults, for whom English is a second language."""
    if not folder.exists():
        subprocess.run(["git", "clone", f"https://github.com/{LEARNERS}", folder], check=True)
        subprocess.run(["git", "-C", folder, "checkout", LEARNERS_COMMIT], check=True)

    def table(path: Path) -> dict[str, str]:
        return {line.split()[0]: line.split(maxsplit=1)[1] for line in path.read_text().splitlines()}

    for part in ("train", "test"):
        text, audio = table(folder / part / "text"), table(folder / part / "wav.scp")
        for speaker, names in table(folder / part / "spk2utt").items():
            for name in names.split()[:UTTERANCES_PER_LEARNER]:
                yield name, f"learner-{speaker}", folder / audio[name], text[name]


def write_corpus(utterances: list[Utterance], folder: Path) -> None:
    """In Kaldi's layout."""
    folder.mkdir(parents=True, exist_ok=True)
    for column, name in enumerate(("utt2spk", "wav.scp", "text"), start=1):
        (folder / name).write_text("".join(f"{utterance[0]} {utterance[column]}\n" for utterance in utterances))


def checksum(data: bytes) -> str:
    whole, value, mask = len(data) // 8 * 8, 0, 2**64 - 1
    for (word,) in struct.iter_unpack("<Q", data[:whole]):
        value = (value ^ word) * 0x9E3779B97F4A7C15 & mask
        value = (value << 32 | value >> 32) + 1 & mask
    value = (0xCBF29CE484222325 ^ value) * 0x100000001B3 & mask
    for byte in data[whole:]:
        value = (value ^ byte) * 0x100000001B3 & mask
    return f"{value:016x}"


def slimmed(model: bytes, members: tuple[str, ...]) -> bytes:
    """With only these members, short masks, and no second set of Gaussians. The format is in docs/formats.md."""
    first, line, old_body = model.split(b"\n", 2)
    header, body = json.loads(line), bytearray()
    trained = {member["name"]: member for member in header["members"]}
    header["members"] = [{k: v for k, v in trained[name].items() if k != "adapted"} for name in members]

    def move_arrays(part: dict[str, Any]) -> None:
        for key, value in part.items():
            if isinstance(value, dict):
                move_arrays(value)
            elif isinstance(value, list) and [type(x) for x in value] == [int, int]:
                offset, size = value
                part[key] = [len(body), min(size, MASK_BYTES) if key == "noise" else size]
                body.extend(old_body[offset : offset + part[key][1]])

    for part in (header, *header["members"]):
        move_arrays(part)
    rest = json.dumps(header, separators=(",", ":")).encode() + b"\n" + body
    return first.rsplit(b" ", 1)[0] + f" {checksum(rest)}\n".encode() + rest


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="has train/speech and lexicon")
    parser.add_argument("--downloads", type=Path, default=ROOT / "build/training/downloads")
    parser.add_argument("--leeward", type=Path, default=ROOT / "build/leeward")
    arguments = parser.parse_args()
    data, work = arguments.data.resolve(), ROOT / "build/english"
    utterances = [*readers(data / "train/speech"), *learners(arguments.downloads.resolve() / Path(LEARNERS).name)]
    write_corpus(utterances, work / "corpus")
    options = ("--lexicon", data / "lexicon/cmudict-en-us.dict", *SIZE, "--force")
    subprocess.run([arguments.leeward, "train", work / "corpus", *options, "-o", work / "whole.model"], check=True)
    model = slimmed((work / "whole.model").read_bytes(), MEMBERS)
    if len(model) >= MOST_BYTES:
        raise SystemExit(f"the model has {len(model)} bytes, and the limit is {MOST_BYTES}")
    (ROOT / "models/english.model").write_bytes(model)


if __name__ == "__main__":
    main()
