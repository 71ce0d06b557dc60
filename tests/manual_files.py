"""The files that the manual's commands name, written in the toy language."""

import csv
import gzip
import random
from pathlib import Path

import openpyxl

from deeplo.corpora.generated.toy_treebank import toy_layers
from deeplo.datasets.toy_language import ToyLanguage, glossed, old_spelling
from deeplo.formats.glossing.files import write_records
from deeplo.tasks import task_named

SENTENCES = 40


def write_missing(name, task):
    """Make up a file or folder of this name for the task, unless an earlier command wrote it."""
    path = Path(name)
    if path.exists():
        return
    language = ToyLanguage(random.Random(0))
    pool = [language.utterance() for _ in range(10 * SENTENCES)]
    utterances = random.Random(name).sample(pool, SENTENCES)
    if name == "lists":
        path.mkdir()
        for label in ("PER", "LOC"):
            names = {token.word for each in utterances for token in each.tokens if token.entity.endswith(label)}
            _write_lines(path / f"{label}.txt", sorted(names))
    elif name.startswith(("glove.", "cc.")):
        words, rng = sorted({token.word for each in pool for token in each.tokens}), random.Random(0)
        _write_lines(path, [" ".join([word, *(f"{rng.gauss():.2f}" for _ in range(8))]) for word in words])
    elif name == "survey.xlsx":
        rows = [
            [f"2024-0{1 + n % 3}-02", ("radio", "paper")[n % 2], " ".join(_words(each)), each.topic * (n % 5 == 0)]
            for n, each in enumerate(pool[:150])
        ]
        write_table(path, [["date", "source", "text", "label"], *rows])
    elif task == "multilabel":
        rows = [
            [" ".join(_words(each)), f"{each.topic}; long" if n % 2 else "none"] for n, each in enumerate(utterances)
        ]
        write_table(path, [["text", "themes"], *rows])
    elif name == "icons.csv":
        write_table(path, [["id", "name"], *enumerate(sorted({word for each in pool for word in _words(each)[:-1]}))])
    elif task == "glossing":
        _write_interlinear(path, list(map(glossed, utterances)))
    elif task == "treebank" and path.suffix == ".conllu":
        treebank = task_named(task)
        treebank.write(treebank.corpus("", [(_words(each), toy_layers(each)) for each in utterances]).examples, path)
    elif task == "srl" and name == "new.txt":
        _write_lines(path, [" ".join(_bracketed(token) for token in each.tokens) for each in utterances])
    elif path.suffix in (".txt", ".hi", ".en"):
        aligned = random.Random(path.stem).sample(pool, SENTENCES)
        _write_lines(path, [_backwards(each) if path.suffix == ".en" else " ".join(_words(each)) for each in aligned])
    elif task == "classification":
        rows = [[" ".join(_words(each)), each.topic, each.topic] for each in utterances]
        write_table(path, [["text", "label", "seller"], *rows])
    else:
        lines = _conllu if path.suffix == ".conllu" else _TAB_SEPARATED[task]
        _write_lines(path, [line for each in utterances for line in lines(each)])


def _write_interlinear(path, records):
    """A lexicon, or a collection of which the last third is still to be glossed."""
    if path.suffix == ".lift":
        entry = "<entry><lexical-unit><form lang='x'><text>{}</text></form></lexical-unit><sense>{}</sense></entry>"
        entries = entry.format("kolom", "<gloss lang='en'><text>canoe</text></gloss>")
        _write_lines(path, [f"<?xml version='1.0'?><lift version='0.13'>{entries}</lift>"])
        return
    raw = [each._replace(morphemes=("",) * len(each.words), glosses=("",) * len(each.words)) for each in records]
    write_records([*records[:12], *raw[12:18]], path)


def _words(utterance):
    return [token.word for token in utterance.tokens]


def _backwards(utterance):
    return " ".join(word[::-1] for word in _words(utterance))


def _bracketed(token):
    return f"[{token.word}]" if token.pos == "VERB" else token.word


def _conllu(utterance):
    return [*(f"{n}\t{token.word}\t_\t{token.pos}" + "\t_" * 6 for n, token in enumerate(utterance.tokens, 1)), ""]


def _roles(utterance):
    verb = [token.pos for token in utterance.tokens].index("VERB")
    tags = ["B-ARG0", *["I-ARG0"] * (verb - 1), "B-V", *["O"] * (len(utterance.tokens) - verb - 1)]
    return [*(f"{word}\t{tag}" for word, tag in zip(_words(utterance), tags, strict=True)), ""]


_TAB_SEPARATED = {
    "ner": lambda utterance: [*(f"{token.word}\t{token.entity}" for token in utterance.tokens), ""],
    "srl": _roles,
    "normalization": lambda utterance: [f"{old_spelling(word)}\t{word}" for word in _words(utterance)[:3]],
    "translation": lambda utterance: [f"{' '.join(_words(utterance))}\t{_backwards(utterance)}"],
    "language_modelling": lambda utterance: [f"{_words(utterance)[1]}\t{_words(utterance)[1]}"],
}


def _write_lines(path, lines):
    text = "".join(f"{line}\n" for line in lines).encode()
    path.write_bytes(gzip.compress(text) if path.suffix == ".gz" else text)


def write_table(path, rows):
    if path.suffix == ".xlsx":
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        book.save(path)
    else:
        with path.open("w", newline="") as file:
            csv.writer(file).writerows(rows)


def read_table(path):
    if path.suffix == ".xlsx":
        return [*map(list, openpyxl.load_workbook(path).active.values)]
    return [*csv.reader(path.read_text("utf-8-sig").splitlines())]


def check_every_row(batch):
    """Do what an annotator does who agrees with every guess."""
    if (path := Path(batch)).suffix == ".conllu":
        path.write_bytes(path.read_bytes().replace(b"# checked = no", b"# checked = yes"))
        return
    header, *rows = read_table(Path(batch))
    for row in filter(any, rows):
        row[header.index("checked")] = "x"
    write_table(Path(batch), [header, *rows])
