"""Kaldi's usual recipes from monophones to speaker-adaptive training, run with conda-forge's programs.

Features are kept in files between steps, and decoding keeps no lattices. Both are faster than Kaldi's own scripts.
"""

import os
import subprocess
from collections import Counter, defaultdict
from collections.abc import Callable
from itertools import pairwise
from math import log10
from pathlib import Path

Lexicon = dict[str, list[list[str]]]
Transcript = dict[str, list[str]]

PROGRAMS = Path("build/venv/kaldi/bin").resolve()
SCALES = "--transition-scale=1.0 --acoustic-scale=0.1 --self-loop-scale=0.1"
MONOPHONE_REALIGNMENTS = (*range(1, 11), 12, 14, 16, 18, 20, 23, 26, 29, 32, 35, 38)
TRANSFORM_ITERATIONS = (2, 4, 6, 12)
SPEECH_ONLY = "ali-to-post ark:ali ark:- | weight-silence-post {weight} 1 {model}.mdl ark:- ark:-"


def _table(path: Path, rows: list[str]) -> None:
    path.write_text("".join(f"{row}\n" for row in rows))


def _symbols(path: Path, names: list[str]) -> dict[str, int]:
    numbers = {name: number for number, name in enumerate(["<eps>", *names])}
    _table(path, [f"{name} {number}" for name, number in numbers.items()])
    return numbers


def bigram(sentences: list[list[str]]) -> str:
    """ARPA, with every pair listed."""
    pairs = Counter(pair for words in sentences for pair in pairwise(["<s>", *words, "</s>"]))
    words = sorted({word for pair in pairs for word in pair})
    totals = {a: sum(pairs[a, b] + 0.1 for b in words) for a in words}
    listed = [
        f"{log10((pairs[a, b] + 0.1) / totals[a])} {a} {b}" for a in words for b in words if a != "</s>" and b != "<s>"
    ]
    head = ["\\data\\", f"ngram 1={len(words)}", f"ngram 2={len(listed)}", "", "\\1-grams:"]
    return "\n".join([*head, *(f"-9 {word} -9" for word in words), "", "\\2-grams:", *listed, "", "\\end\\", ""])


class Kaldi:
    """One experiment, in its own folder."""

    def __init__(self, folder: Path, lexicon: Lexicon) -> None:
        self.folder = folder
        folder.mkdir(parents=True, exist_ok=True)
        self.phones = ["sil", *sorted({phone for ways in lexicon.values() for way in ways for phone in way})]
        marks = [f"#{i}" for i in range(10)]
        numbers = _symbols(folder / "phones.txt", self.phones + marks)
        _table(folder / "marks.int", [str(numbers[mark]) for mark in marks])
        phones = [str(numbers[phone]) for phone in self.phones]
        _table(folder / "sets.int", phones)
        _table(folder / "roots.int", [f"shared split {phone}" for phone in phones])
        states = "".join(
            f"<State> {i} <PdfClass> {i} <Transition> {i} 0.75 <Transition> {i + 1} 0.25 </State> " for i in range(3)
        )
        entry = f"<ForPhones> {' '.join(phones)} </ForPhones> {states} <State> 3 </State>"
        _table(folder / "topo", [f"<Topology> <TopologyEntry> {entry} </TopologyEntry> </Topology>"])
        self.words = self._lexicon("train", lexicon, decoding=False)

    def _shell(self, command: str) -> str:
        environment = os.environ | {"PATH": f"{PROGRAMS}:{os.environ['PATH']}"}
        with (self.folder / "log").open("a") as log:
            return subprocess.run(
                ["bash", "-eo", "pipefail", "-c", command],
                cwd=self.folder, env=environment, check=True, stdout=subprocess.PIPE, stderr=log, text=True,
            ).stdout  # fmt: skip

    def _lexicon(self, name: str, lexicon: Lexicon, decoding: bool) -> dict[str, int]:
        """A transducer with optional silence. For decoding, each word ends in a disambiguation mark."""
        words = _symbols(self.folder / f"{name}.words", [*lexicon, "#0", "<s>", "</s>"])
        arcs, state = ["0 1 <eps> <eps> 0.69", "0 2 <eps> <eps> 0.69", "2 1 sil <eps>"], 3
        namesakes: Counter[str] = Counter()
        for word, ways in lexicon.items():
            for way in ways:
                namesakes[str(way)] += 1
                *start, last = [*way, f"#{namesakes[str(way)]}"] if decoding else way
                here, label = 1, word
                for phone in start:
                    arcs.append(f"{here} {state} {phone} {label}")
                    here, state, label = state, state + 1, "<eps>"
                arcs += [f"{here} {end} {last} {label} 0.69" for end in (1, 2)]
        _table(self.folder / f"{name}.L.txt", [*arcs, *(["1 1 #0 #0"] if decoding else []), "1"])
        self._shell(
            f"fstcompile --isymbols=phones.txt --osymbols={name}.words {name}.L.txt"
            f" | fstarcsort --sort_type=olabel > {name}.L.fst"
        )
        return words

    def features(self, name: str, recordings: Path) -> None:
        """The same 39 as Leeward's, of each WAV in a folder. A name starts with its speaker and a hyphen."""
        paths = sorted(recordings.glob("*.wav"), key=lambda path: path.stem)
        speakers = defaultdict(list)
        for path in paths:
            speakers[path.stem.split("-")[0]].append(path.stem)
        _table(self.folder / f"{name}.scp", [f"{path.stem} {path.resolve()}" for path in paths])
        _table(self.folder / f"{name}.spk2utt", [" ".join([who, *ids]) for who, ids in speakers.items()])
        _table(self.folder / f"{name}.utt2spk", [f"{id} {who}" for who, ids in speakers.items() for id in ids])
        self._shell(
            f"compute-mfcc-feats --use-energy=false --num-mel-bins=26 --dither=0 scp:{name}.scp ark:raw.ark\n"
            "compute-cmvn-stats ark:raw.ark ark:means.ark\n"
            f"apply-cmvn ark:means.ark ark:raw.ark ark:- | add-deltas ark:- ark:{name}.ark"
        )

    def _splice(self, name: str) -> str:
        return f"select-feats 0-12 ark:{name}.ark ark:- | splice-feats --left-context=3 --right-context=3 ark:- ark:-"

    def _project(self, name: str) -> None:
        self._shell(f"{self._splice(name)} | transform-feats lda.mat ark:- ark:{name}-lda.ark")

    def _adapt(self, name: str) -> None:
        self._shell(
            f"transform-feats --utt2spk=ark:{name}.utt2spk ark:{name}.trans ark:{name}-lda.ark ark:{name}-sat.ark"
        )

    def _align(self, model: str, beam: int, features: str = "train") -> None:
        self._shell(
            f"gmm-align-compiled {SCALES} --beam={beam} --retry-beam=40"
            f" {model}.mdl ark:graphs ark:{features}.ark ark:ali"
        )

    def _estimate(self, model: str, gaussians: int, features: str = "train") -> None:
        self._shell(
            f"gmm-acc-stats-ali {model}.mdl ark:{features}.ark ark:ali acc\n"
            f"gmm-est --mix-up={gaussians} --power=0.25 {model}.mdl acc {model}.mdl"
        )

    def _compile_graphs(self, model: str) -> None:
        self._shell(f"compile-train-graphs {model}.tree {model}.mdl train.L.fst ark:text.int ark:graphs")

    def train_monophones(self, text: Transcript) -> None:
        _table(
            self.folder / "text.int", [" ".join([id, *(str(self.words[w]) for w in text[id])]) for id in sorted(text)]
        )
        self._shell(
            "subset-feats --n=10 ark:train.ark ark:few.ark\n"
            "gmm-init-mono --train-feats=ark:few.ark topo 39 mono.mdl mono.tree"
        )
        self._compile_graphs("mono")
        self._shell("align-equal-compiled ark:graphs ark:train.ark ark:ali")
        states = 3 * len(self.phones)
        for i in range(40):
            if i in MONOPHONE_REALIGNMENTS:
                self._align("mono", 6 if i == 1 else 10)
            self._estimate("mono", states + 14 * states * min(i, 30) // 30)

    def _train_tied(
        self, before: str, model: str, features: str, size: tuple[int, int], transform: Callable[[], None] | None
    ) -> None:
        """`size` is the states and the Gaussians."""
        states, gaussians = size
        self._shell(
            f"acc-tree-stats --ci-phones=1 {before}.mdl ark:{features}.ark ark:ali tree.acc\n"
            "cluster-phones tree.acc sets.int questions.int\n"
            "compile-questions topo questions.int questions\n"
            f"build-tree --max-leaves={states} tree.acc roots.int questions topo {model}.tree\n"
            f"gmm-init-model {model}.tree tree.acc topo {model}.mdl\n"
            f"convert-ali {before}.mdl {model}.mdl {model}.tree ark:ali ark:new; mv new ali"
        )
        self._compile_graphs(model)
        for i in range(1, 35):
            if i % 10 == 0:
                self._align(model, 10, features)
            if transform and i in TRANSFORM_ITERATIONS:
                transform()
            self._estimate(model, states + (gaussians - states) * min(i, 25) // 25, features)

    def train_triphones(self, states: int, gaussians: int) -> None:
        self._train_tied("mono", "tri", "train", (states, gaussians), None)

    def train_projected(self, states: int, gaussians: int) -> None:
        """LDA and MLLT, after the triphones."""

        def rotate() -> None:
            self._shell(
                f"{SPEECH_ONLY.format(weight=0, model='lda')}"
                " | gmm-acc-mllt --rand-prune=4 lda.mdl ark:train-lda.ark ark:- acc\n"
                "est-mllt turn.mat acc; gmm-transform-means turn.mat lda.mdl lda.mdl\n"
                "compose-transforms turn.mat lda.mat new; mv new lda.mat"
            )
            self._project("train")

        self._shell(
            f"{SPEECH_ONLY.format(weight=0, model='tri')}"
            f" | acc-lda --rand-prune=4 tri.mdl 'ark:{self._splice('train')} |' ark:- acc\n"
            "est-lda --dim=40 lda.mat acc"
        )
        self._project("train")
        self._train_tied("tri", "lda", "train-lda", (states, gaussians), rotate)

    def train_adapted(self, states: int, gaussians: int) -> None:
        """After the projected triphones. It ends with the model for the first pass."""

        def estimate(model: str, features: str) -> str:
            return (
                f"{SPEECH_ONLY.format(weight=0, model=model)}"
                f" | gmm-est-fmllr --spk2utt=ark:train.spk2utt {model}.mdl ark:{features}.ark ark:-"
            )

        def refine() -> None:
            self._shell(
                f"{estimate('sat', 'train-sat')} ark:more.trans\n"
                "compose-transforms --b-is-affine=true ark:more.trans ark:train.trans ark:new; mv new train.trans"
            )
            self._adapt("train")

        self._shell(f"{estimate('lda', 'train-lda')} ark:train.trans")
        self._adapt("train")
        self._train_tied("lda", "sat", "train-sat", (states, gaussians), refine)
        self._shell(
            "ali-to-post ark:ali ark:- | gmm-acc-stats-twofeats sat.mdl ark:train-sat.ark ark:train-lda.ark ark:- acc\n"
            "gmm-est --remove-low-count-gaussians=false sat.mdl acc first.mdl"
        )

    def make_graph(self, model: str, lexicon: Lexicon, arpa: str) -> None:
        self._lexicon("test", lexicon, decoding=True)
        (self.folder / "lm.arpa").write_text(arpa)
        context = "--context-size=1 --central-position=0" if model == "mono" else ""
        self._shell(
            "arpa2fst --disambig-symbol=#0 --read-symbol-table=test.words lm.arpa G.fst\n"
            "fsttablecompose test.L.fst G.fst | fstdeterminizestar --use-log=true | fstminimizeencoded"
            f" | fstpushspecial | fstcomposecontext {context} --read-disambig-syms=marks.int ilabels"
            " | fstarcsort --sort_type=ilabel > CLG.fst\n"
            f"make-h-transducer --disambig-syms-out=marks.tid ilabels {model}.tree {model}.mdl > H.fst\n"
            "fsttablecompose H.fst CLG.fst | fstdeterminizestar --use-log=true | fstrmsymbols marks.tid"
            f" | fstrmepslocal | fstminimizeencoded | add-self-loops --self-loop-scale=0.1 {model}.mdl > {model}.fst"
        )

    def decode(self, model: str, features: str, lm_scale: float, beam: float, output: Path) -> None:
        """Writes lines of ID WORDS. The beam is in log-likelihoods, as Leeward's is."""
        names = [line.split()[0] for line in (self.folder / "test.words").read_text().splitlines()]
        search = "gmm-decode-faster --acoustic-scale={} --beam={} --max-active={}"
        if model == "sat":
            self._project(features)
            self._shell(
                f"{search.format(1 / lm_scale, 10 / 13 * beam / lm_scale, 2000)}"
                f" first.mdl sat.fst ark:{features}-lda.ark ark:/dev/null ark:ali\n"
                f"{SPEECH_ONLY.format(weight=0.01, model='first')}"
                f" | gmm-post-to-gpost first.mdl ark:{features}-lda.ark ark:- ark:-"
                f" | gmm-est-fmllr-gpost --spk2utt=ark:{features}.spk2utt"
                f" sat.mdl ark:{features}-lda.ark ark:- ark:{features}.trans"
            )
            self._adapt(features)
            features += "-sat"
        lines = self._shell(
            f"{search.format(1 / lm_scale, beam / lm_scale, 7000)} {model}.mdl {model}.fst ark:{features}.ark ark,t:-"
        ).splitlines()
        _table(output, [" ".join([id, *(names[int(n)] for n in numbers)]) for id, *numbers in map(str.split, lines)])
