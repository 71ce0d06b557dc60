"""The steps that all strategies for adapting word vectors share: fit, export the table, and report changes."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

from deeplo.core.events import Listing, Measure
from deeplo.core.learner import Context, Data, Export, Fit, Learner, Offers, Refusal
from deeplo.core.needs import VECTORS
from deeplo.core.task import Task
from deeplo.core.vectors.table import Vectors
from deeplo.vectors.analysis.neighbours import NEIGHBOURS, moves
from deeplo.vectors.corpus import word_counts
from deeplo.vectors.pretrained.formats import write_word2vec

ADAPTED = "vectors"
"""The artifact that holds the adapted table."""
EXPORTED = "vectors.txt"
OTHER_WORDS_EXPORTED = 50_000  # a whole generic table would take minutes and gigabytes, in every single run

_WORDS_COMPARED = 1000
_WORDS_LISTED = 20
_NEIGHBOURS_LISTED = 5
_OFTEN_ENOUGH = 5
_EVERYDAY_WORDS = 300  # the table's commonest words, whose neighbours move in any text


def check_adapting(inner: Learner, task: Task, have: frozenset[str]) -> Offers | Refusal:
    offers = inner.check(task, have | {VECTORS})
    if isinstance(offers, Refusal):
        return offers
    if not offers.uses_vectors:
        return Refusal("needs a model that reads word vectors")
    if VECTORS not in have:
        reason = "needs generic word vectors: add embeddings=glove, or embeddings=file with a table of your own"
        return Refusal(reason, needs=VECTORS)
    return offers


def fit_on_adapted(inner: Learner, data: Data, after: Vectors, context: Context, start: Fit | None = None) -> Fit:
    """Fit `inner` with the adapted table `after` in place of the data's own."""
    report_moves(data, after, context)
    fit = inner.fit(replace(data, vectors=after), context, start)
    export = Export(lambda path: _export(list(word_counts(data)), after, path))
    return replace(fit, artifacts={ADAPTED: after, EXPORTED: export, **fit.artifacts})


def report_moves(data: Data, after: Vectors, context: Context) -> None:
    """Report the words whose nearest neighbours differ most between the data's table, if any, and `after`."""
    if (before := data.vectors) is None:
        return
    counts = word_counts(data)
    plain = (word for word in counts if word == word.lower() or word.lower() not in counts)
    words = list(islice((word for word in plain if before.covers(word) and after.covers(word)), _WORDS_COMPARED))
    if len(words) < 2:
        return
    moved = moves(words, before, after)
    context.emit(Measure("neighbours kept", sum(move.kept for move in moved) / len(moved)))
    everyday = {word.lower() for word in islice(before.vocabulary(), _EVERYDAY_WORDS)}
    telling = {
        w for w in words if counts[w] >= _OFTEN_ENOUGH and w.lower() not in everyday and any(map(str.isalnum, w))
    }
    listed = sorted(moved, key=lambda move: move.word not in telling)
    rows = [
        (word, counts[word], kept, ", ".join(old[:_NEIGHBOURS_LISTED]), ", ".join(new[:_NEIGHBOURS_LISTED]))
        for word, kept, old, new in listed[:_WORDS_LISTED]
    ]
    caption = (
        f"Kept is the share of a word's {NEIGHBOURS} nearest neighbours that stayed, by cosine, among the "
        f"{len(words):,} commonest words of your text that both tables have. Rare and everyday words come last."
    )
    context.emit(
        Listing("Words whose neighbours moved most", ["word", "count", "kept", "before", "after"], rows, caption)
    )


def _export(seen: Sequence[str], vectors: Vectors, path: Path) -> None:
    """Write the vectors of the words in the user's text, followed by the table's commonest other words."""
    own = dict.fromkeys(filter(vectors.covers, [*seen, *(word.lower() for word in seen)]))
    others = (word for word in vectors.vocabulary() if word not in own)
    write_word2vec([*own, *islice(others, OTHER_WORDS_EXPORTED)], vectors, path)
