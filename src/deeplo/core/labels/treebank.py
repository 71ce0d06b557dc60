"""The label types of a treebank's layers. Each has a string for each word, and is scored as in CoNLL 2018."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import compress

import numpy as np

from deeplo.core.errors import InputError, quoted
from deeplo.core.examples import Label, Prediction
from deeplo.core.labels.spanning_trees import best_tree, first_cycle
from deeplo.core.labels.tokens import Strings, Tags
from deeplo.core.records import Record, Records, Scores, Weights, ratio
from deeplo.core.universal import UNIVERSAL_FEATURES, UNIVERSAL_RELATIONS

BLANK = "_"
"""The part of a word that has no value in a layer."""

_ARC = re.compile(r"([0-9]{1,6}):(\S+)")
_FEATURE = re.compile(r"[^\s=]+=[^\s=]+")


class WordError(InputError):
    """A label is wrong at the word with this `position`, from 0. Whoever read the label knows that word's line."""

    position = 0

    def at(self, position: int) -> "WordError":
        self.position = position
        return self


class PartialTags(Tags):
    """Tags of which some may be blank. Those are not scored."""

    name = "partial_tags"

    def names(self, label: Label) -> Iterable[str]:
        return (tag for tag in label if tag != BLANK)

    def matches(self, label: Label, gold: Label) -> list[bool]:
        return [true in (own, BLANK) for own, true in zip(label, gold, strict=True)]

    def record(self, label: Label, gold: Label) -> Record:
        known = [tag != BLANK for tag in gold]
        return super().record(tuple(compress(label, known)), tuple(compress(gold, known)))


class Lemmas(Strings):
    """Where the gold lemma is blank, any lemma is right."""

    name = "lemmas"

    def matches(self, label: Label, gold: Label) -> list[bool]:
        return [true in (own, BLANK) for own, true in zip(label, gold, strict=True)]


class Features(Strings):
    """A bundle such as `Case=Nom|Number=Sing` for each word. It is right if its universal features all are."""

    name = "features"

    def parse(self, cells: Sequence[str]) -> Label:
        for position, cell in enumerate(cells):
            if cell != BLANK and not all(map(_FEATURE.fullmatch, cell.split("|"))):
                message = f"{quoted(cell)} is no list of features. Write it like Case=Nom|Number=Sing, or _ for none."
                raise WordError(message).at(position)
        return tuple(bundle_of(features_in(cell)) for cell in cells)

    def matches(self, label: Label, gold: Label) -> list[bool]:
        return [_universal(own) == _universal(true) for own, true in zip(label, gold, strict=True)]


def features_in(bundle: str) -> list[str]:
    return [] if bundle == BLANK else bundle.split("|")


def bundle_of(features: Iterable[str]) -> str:
    return "|".join(sorted(features, key=str.lower)) or BLANK


def _universal(bundle: str) -> set[str]:
    return {feature for feature in features_in(bundle) if feature.partition("=")[0] in UNIVERSAL_FEATURES}


class Tree(Tags):
    """An arc such as `2:nsubj` for each word: the number of its head, or 0 for the root, and its relation.

    Either half may be blank in a gold tree, and is then not scored. A prediction's `classes` are the likeliest arcs of
    its own sentence, and `BLANK` for all others. Scores and `names` leave out subtypes, such as `poss` in `nmod:poss`.
    """

    name = "tree"
    has_menu = False

    def parse(self, cells: Sequence[str]) -> Label:
        for position, cell in enumerate(cells):
            if not (arc := _ARC.fullmatch(cell)) or arc[2] == BLANK:
                message = f"Word {position + 1} needs a head and a relation, such as 2 and nsubj (in a sheet, 2:nsubj)."
                raise WordError(message).at(position)
        require_tree(heads := heads_of(label := tuple(cells)))
        for position, (head, relation) in enumerate(zip(heads, relations_of(label), strict=True)):
            if base_of(relation) in UNIVERSAL_RELATIONS and (head == 0) != (base_of(relation) == "root"):
                message = f"Word {position + 1} has head {head} and the relation {relation}, but head 0 and root go"
                raise WordError(f"{message} together. Change one of them.").at(position)
        return label

    def names(self, label: Label) -> Iterable[str]:
        return (base_of(relation) for relation in relations_of(label) if relation != BLANK)

    def matches(self, label: Label, gold: Label) -> list[bool]:
        arcs = zip(heads_of(label), relations_of(label), heads_of(gold), relations_of(gold), strict=True)
        return [head in (own, None) and base_of(name) in (base_of(guess), BLANK) for own, guess, head, name in arcs]

    def record(self, label: Label, gold: Label) -> Record:
        counts: Counter[str] = Counter()
        for own, guess, head, name in zip(
            heads_of(label), relations_of(label), heads_of(gold), relations_of(gold), strict=True
        ):
            if head is not None:
                counts.update(heads=1, attached=int(own == head))
            if head is not None and name != BLANK:
                counts.update(["arcs", f"gold:{base_of(name)}", f"predicted:{base_of(guess)}"])
                if own == head and base_of(guess) == base_of(name):
                    counts.update(["labelled", f"matched:{base_of(name)}"])
        return counts

    def score(self, records: Records, weights: Weights = None) -> Scores:
        return {
            "las": ratio(records.total("labelled", weights), records.total("arcs", weights)),
            "uas": ratio(records.total("attached", weights), records.total("heads", weights)),
        }

    def combine(self, predictions: Sequence[Prediction]) -> Prediction:
        """Average the arcs' probabilities, and take the tree with the most arcs expected to be right."""
        mean = super().combine(predictions)
        if mean.probabilities is None:
            return mean
        size, heads = len(mean.label), np.array([-1 if head is None else head for head in heads_of(mean.classes)])
        scores = np.zeros((size + 1, size))
        np.add.at(scores, heads[heads >= 0], mean.probabilities.T[heads >= 0])
        scores[scores == 0] = -size  # an arc that no model considered has no relation to go with it
        chosen = [
            int(np.where(heads == head, row, -1).argmax())
            for row, head in zip(mean.probabilities, best_tree(scores.T), strict=True)
        ]
        confidence = float(np.prod(mean.probabilities[range(size), chosen]))
        return Prediction(tuple(mean.classes[n] for n in chosen), confidence, mean.classes, mean.probabilities)


def heads_of(arcs: Iterable[str]) -> list[int | None]:
    return [None if (head := arc.partition(":")[0]) == BLANK else int(head) for arc in arcs]


def relations_of(arcs: Iterable[str]) -> list[str]:
    return [arc.partition(":")[2] or BLANK for arc in arcs]


def base_of(relation: str) -> str:
    return relation.partition(":")[0]


def require_tree(heads: Sequence[int | None]) -> None:
    """Raise a `WordError` unless the known heads can be part of one tree."""
    roots = [position for position, head in enumerate(heads) if head == 0]
    for position, head in enumerate(heads):
        if head is not None and head > len(heads):
            message = f"Word {position + 1} has head {head}, and the sentence has {len(heads)} words. Correct the head."
            raise WordError(message).at(position)
    if len(roots) > 1:
        message = f"Words {roots[0] + 1} and {roots[1] + 1} both have head 0, and a tree has one root."
        raise WordError(f"{message} Attach one of them to another word.").at(roots[1])
    if cycle := first_cycle([0, *(head or 0 for head in heads)]):
        chain = " → ".join(map(str, [*cycle, cycle[0]]))
        raise WordError(f"These words' heads go in a circle: {chain}. Give one another head.").at(min(cycle) - 1)
