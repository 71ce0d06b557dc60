"""Part-of-speech tagging, and any other tagging whose tags do not form spans."""

from collections.abc import Sequence
from pathlib import Path

from deeplo.core.errors import Notice
from deeplo.core.spans import is_span_tag
from deeplo.core.universal import UNIVERSAL_TAGS
from deeplo.formats.sentences.conllu import COLUMNS, EMPTY, Field, word_rows
from deeplo.formats.sentences.sentence import Sentence
from deeplo.formats.tables.row import Column
from deeplo.tasks.tagging.task import Tagging

_UNIVERSAL = frozenset([*UNIVERSAL_TAGS, "CONJ"])  # version 1 had CONJ for CCONJ
_HEADERS = (
    *("upos", "pos", "postag", "postags", "partofspeech", "wordclass"),
    *("tag", "tags", "label", "labels", "xpos", "prediction"),
)
_LEMMA_OVERLAP = 0.3
_UPOS = COLUMNS.index("upos")


class PartsOfSpeech(Tagging):
    """Each word has one tag, and the score is accuracy."""

    name = "pos"
    primary = "accuracy"
    conllu_field = "upos"

    def choose_columns(self, columns: Sequence[Column], words: Column | None) -> Sequence[Column]:
        named = [column for header in _HEADERS for column in columns if column.header == header]
        universal = [column for column in columns if (tags := {*column.cells} - {"", EMPTY}) and tags <= _UNIVERSAL]
        if named or universal or words is None:
            return (named or universal)[:1]
        if len(columns) == 1:
            return columns
        return [column for column in columns if not _holds_something_else(column, words)]

    def respell_tags(self, sentences: Sequence[Sentence], path: Path, field: Field | None) -> list[Notice]:
        """`_` is a missing tag, except in a field of CoNLL-U that many words have no value for, such as a feature."""
        is_sparse = field is not None and field.name.partition(":")[0] in ("feats", "misc")
        tags = {tag for sentence in sentences for tag in sentence.tags}
        for sentence in sentences:
            if is_sparse:
                is_missing = tags == {EMPTY} or all(cells[_UPOS] == EMPTY for cells in word_rows(sentence))
                is_missing &= set(sentence.tags) == {EMPTY}
            else:
                is_missing = field is not None or set(sentence.tags) == {EMPTY} or tags - {EMPTY, ""} <= _UNIVERSAL
            if is_missing:
                sentence.tags = ["" if tag == EMPTY else tag for tag in sentence.tags]
        return []


def _holds_something_else(column: Column, words: Column) -> bool:
    """Whether a column has entities or chunks, lemmas, or only placeholders."""
    repeats = sum(cell.lower() == word.lower() for cell, word in zip(column.cells, words.cells, strict=False))
    return (
        all(map(is_span_tag, filter(None, column.cells)))
        or repeats > _LEMMA_OVERLAP * len(column.cells)
        or set(column.cells) <= {"_", "-", ""}
    )
