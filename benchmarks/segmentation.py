"""Scores the segmenter from raw text, against splitting at spaces and punctuation.

It learns from 20, 60 and 200 sentences, and splits other sentences that are joined into paragraphs of five. The scores
are the F1 of tokens, words and sentences. `--dev` scores held-out training sentences, and opens no test file.
"""

import json
import random
import sys
import time
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from statistics import mean

import conllu
import pycantonese

from deeplo.core.segmentation import Segmented, Segmenter, Token
from deeplo.datasets.downloads import catalogue, find_pin
from deeplo.formats.sentences.running_text import token_offsets
from support.measuring import Figures

DEVELOPMENT = [
    *("English-EWT", "French-GSD", "German-GSD", "Spanish-GSD", "Czech-CAC", "Finnish-TDT", "Turkish-IMST"),
    *("Hebrew-HTB", "Urdu-UDTB", "Maltese-MUDT", "Wolof-WTB", "Russian-GSD", "Cantonese"),
]
UNSEEN = [
    *("Italian-ISDT", "Portuguese-Bosque", "Catalan-AnCora", "Romanian-RRT", "Dutch-Alpino", "Irish-IDT"),
    *("Polish-PDB", "Hungarian-Szeged", "Basque-BDT", "Persian-Seraji", "Tamil-TTB", "Marathi-UFAL", "Japanese"),
]
SETTINGS = {"20, no raw text": (20, False), "20": (20, True), "60": (60, True), "200": (200, True)}
PARAGRAPH = 5
SCORED = 500

Splitter = Callable[[str], list[list[Token]]]


def treebank(name: str, part: str) -> list[Segmented]:
    pins = [pin for pin in catalogue("ud") if pin.repository.endswith(name) and pin.path.endswith(f"-{part}.conllu")]
    sentences = []
    for sentence in conllu.parse(pins[0].fetch().read_text(encoding="utf-8")) if pins else ():
        words = {row["id"]: row["form"] for row in sentence}
        forms, contractions, text, covered = [], {}, "", 0
        for row in sentence:
            if isinstance(row["id"], tuple) and row["id"][1] == "-":
                covered = row["id"][2]
                contractions[len(forms)] = tuple(words[number] for number in range(row["id"][0], covered + 1))
            elif isinstance(row["id"], tuple) or row["id"] <= covered:
                continue
            forms.append(row["form"])
            text += row["form"] + ("" if (row["misc"] or {}).get("SpaceAfter") == "No" else " ")
        sentences.append(Segmented(forms, text.strip(), contractions))
    return sentences


def load(name: str, dev: bool) -> tuple[list[Segmented], list[Segmented]]:
    """Return the sentences to learn from, and those to score."""
    if name == "Cantonese":
        rows = [[token.word for token in row] for row in pycantonese.hkcancor().tokens(by_utterance=True)]
    elif name == "Japanese":
        rows = [
            line.split() for line in find_pin("language_modelling", "odashi/small_parallel_enja", "train.ja").lines()
        ]
    else:
        pool = treebank(name, "train") or treebank(name, "dev")
        half = len(pool) // 2
        return (pool[:half], pool[half:][:SCORED]) if dev else (pool, treebank(name, "test")[:SCORED])
    pool = [Segmented(row, "".join(row)) for row in rows if row]
    return pool[:4000], pool[4000 : 4000 + SCORED] if dev else pool[-SCORED:]


def paragraph(sentences: Sequence[Segmented]) -> tuple[str, list[list[Token]]]:
    text, gold = "", []
    for forms, raw, contractions in sentences:
        end, tokens = len(text), []
        text += raw + ("" if raw.endswith("。") else " ")
        for index, form in enumerate(forms):
            start = text.index(form, end)
            end = start + len(form)
            tokens.append(Token(start, end, contractions.get(index, (form,))))
        gold.append(tokens)
    return text, gold


def units(sentences: list[list[Token]]) -> list[Counter]:
    """List the tokens, words and sentences. A word is right if its token is, and its form is but for case."""
    tokens = [token for sentence in sentences for token in sentence]
    return [
        Counter((start, end) for start, end, _ in tokens),
        Counter((start, end, word.lower()) for start, end, words in tokens for word in words),
        Counter((sentence[0].start, sentence[-1].end) for sentence in sentences),
    ]


def score(split: Splitter, sentences: Sequence[Segmented]) -> list[float]:
    """Return the F1 of tokens, words and sentences, as percentages."""
    right, total = [0, 0, 0], [0, 0, 0]
    for first in range(0, len(sentences), PARAGRAPH):
        text, gold = paragraph(sentences[first : first + PARAGRAPH])
        for index, (expected, found) in enumerate(zip(units(gold), units(split(text)), strict=True)):
            right[index] += (expected & found).total()
            total[index] += expected.total() + found.total()
    return [200 * hits / count for hits, count in zip(right, total, strict=True)]


def baseline(text: str) -> list[list[Token]]:
    """Take punctuation off the ends of words, as `dataset.tokenize` does, and end a sentence at each full stop."""
    [tokens] = token_offsets(text, "auto")
    cuts = [number for number, token in enumerate(tokens[:-1], 1) if token.words[0][-1] in ".?!؟۔।。？！"]
    return [tokens[first:last] for first, last in pairwise([0, *cuts, len(tokens)])]


def learn(pool: Sequence[Segmented], size: int, raw: bool) -> Segmenter:
    drawn = random.Random(0).sample(pool, min(size, len(pool)))
    return Segmenter.learn(sentence if raw else sentence._replace(text=None) for sentence in drawn)


def report(title: str, names: Sequence[str], dev: bool) -> list[list[float]]:
    """Print a row for each language, and return the treebanks' mean scores for each setting."""
    print(f"\n{title:22}" + "".join(f"{heading:>20}" for heading in ["baseline", "nothing learnt", *SETTINGS]))
    treebanks = []
    for name in names:
        pool, scored = load(name, dev)
        segmenters = [Segmenter(), *(learn(pool, size, raw) for size, raw in SETTINGS.values())]
        row = [score(split, scored) for split in (baseline, *(segmenter.sentences for segmenter in segmenters))]
        show(name, row)
        treebanks += [row] if "-" in name else []
    means = [[mean(values) for values in zip(*column, strict=True)] for column in zip(*treebanks, strict=True)]
    show("Mean of the treebanks", means)
    return means


def show(name: str, row: list[list[float]]) -> None:
    print(f"{name:22}" + "".join("  " + "".join(f"{value:6.1f}" for value in cell) for cell in row), flush=True)


def seconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def speed(figures: Figures) -> None:
    pool, _ = load("Spanish-GSD", dev=True)
    figures.add("Seconds to learn from 200 sentences", seconds(lambda: Segmenter.learn(pool[:200])))
    segmenter = Segmenter.learn(pool[:200])
    figures.add("Kilobytes stored", len(json.dumps(segmenter.as_json())) / 1000)
    text = " ".join(sentence.text for sentence in pool)
    tokens = len(segmenter.tokens(text))
    figures.add("Thousands of tokens split a second", tokens / seconds(lambda: segmenter.sentences(text)) / 1000)
    odd = {"letters": "a", "initials": "A. ", "Chinese": "我们喜", "flags": "🇰🇪", "accents": "\u0301\u0323"}
    for name, piece in {"Spanish": text[:500], **odd}.items():
        short, long = (piece * (size // len(piece)) + "rlo" for size in (50_000, 500_000))
        ratio = seconds(partial(segmenter.sentences, long)) / seconds(partial(segmenter.sentences, short))
        figures.add(f"Time for ten times as long a line: {name}", ratio, most=20)


def main() -> int:
    figures, dev = Figures(), "--dev" in sys.argv
    means = report("Development languages", DEVELOPMENT, dev)
    if not dev:
        means = report("Other languages", UNSEEN, dev)
    fixed, _, _, learnt, *_ = means
    print()
    for unit, ours, theirs in zip(("Token", "Word", "Sentence"), learnt, fixed, strict=True):
        figures.add(f"{unit} F1 from 20 sentences, less the baseline's", ours - theirs, least=0)
    speed(figures)
    return figures.status


if __name__ == "__main__":
    sys.exit(main())
