"""Named entities, and any other tagging whose tags form spans."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from deeplo.core.errors import InputError, Notice
from deeplo.core.examples import Example
from deeplo.core.labels.tokens import Spans
from deeplo.core.records import Records, Scores, Weights
from deeplo.core.spans import OUTSIDE, detect_scheme, is_span_tag, spans_of, to_bio
from deeplo.formats.sentences.conllu import COLUMNS, Field, read_conllu, word_rows
from deeplo.formats.sentences.sentence import Sentence
from deeplo.formats.tables.row import Column
from deeplo.formats.text_file import TextFile
from deeplo.tasks.tagging.entity_tags import BLANKS, is_outside, marked_rows, respell_as_spans
from deeplo.tasks.tagging.task import Tagging

_HEADERS = ("ner", "nertag", "nertags", "entity", "entities", "ne", "necoarselit")
_TAG_HEADERS = ("tag", "tags", "label", "labels", "prediction")
_NOUN_PHRASE = frozenset({"B-NP", "I-NP"})
_STRAY_SHARE = 0.1  # of a nested column's tags, which annotators have left outside any outer span


class NamedEntities(Tagging):
    """Spans are scored by F1 over exact matches. Any of IO, IOB1, BIO, BIOES and BILOU is read as BIO."""

    name = "ner"
    primary = "f1"
    label_type = Spans()
    conllu_field = "misc:NER"

    def choose_columns(self, columns: Sequence[Column], words: Column | None) -> Sequence[Column]:
        """Choose the column of span tags, passing over chunks and spans that are nested in another column's."""
        if named := [column for name in _HEADERS for column in columns if column.header == name]:
            return named[:1]
        of_spans = [column for column in columns if _holds_spans(column)]
        marked = [column for column in of_spans if marked_rows(column.cells)]
        entities = [column for column in marked if _NOUN_PHRASE.isdisjoint(column.cells)]
        others = [column for column in of_spans if column not in marked]
        if of_spans or words is None:
            return _outer(entities) or others[-1:] or marked
        headed = [column for name in _TAG_HEADERS for column in columns if column.header == name]
        return headed[:1] or [column for column in columns if any(map(is_outside, column.cells))] or columns

    def find_conllu_field(self, file: TextFile) -> Field | None:
        """Find the tags in the last column, as an attribute or a bare item, or in a column after the tenth."""
        rows = [cells for sentence in read_conllu(file, None) for cells in word_rows(sentence)]
        items = {item.strip() for cells in rows for item in cells[len(COLUMNS) - 1].split("|")}
        attributes = sorted({item.partition("=")[0] if "=" in item else "" for item in items})
        further = range(len(COLUMNS) + 1, max(map(len, rows), default=0) + 1)
        places: list[int | str] = [*(f"misc:{name}" for name in attributes), *further]
        columns = [
            Column(number, str(place).removeprefix("misc:").lower(), list(map(Field(place).get, rows)))
            for number, place in enumerate(places)
        ]
        # In coreference corpora, Entity holds brackets, so that name alone is not enough.
        filled = [column for column in columns if not BLANKS.issuperset(column.cells) and column.header != "entity"]
        found = self.choose_columns(filled, None) or [c for c in columns if c.header == "entity" and _holds_spans(c)]
        if len(found) > 1:
            choices = " or ".join(f"dataset.label_column={places[column.number]}" for column in found)
            raise InputError(f"Several places hold spans. Choose {choices}.", file.path, key="dataset.label_column")
        return Field(places[found[0].number]) if found else None

    def respell_tags(self, sentences: Sequence[Sentence], path: Path, field: Field | None) -> list[Notice]:
        return respell_as_spans(sentences, path)

    def canonical(self, tags: Sequence[str]) -> tuple[str, ...]:
        return to_bio(tags)

    def describe_tags(self, sentences: Iterable[Sequence[str]]) -> dict[str, str | int]:
        return {"scheme": detect_scheme(sentences)}

    def score(self, records: Records, weights: Weights = None) -> Scores:
        return self.label_type.score(records, weights) | super().score(records, weights)

    def label_choices(self, names: Iterable[str]) -> list[str]:
        types = {name[2:] if is_span_tag(name) else name for name in names if name != OUTSIDE}
        return [OUTSIDE, *(f"{prefix}-{name}" for name in sorted(types) for prefix in "BI")]

    def cut(self, example: Example, budget: int) -> Example | None:
        """A span that the budget would cut through is left out whole."""
        for span in spans_of(example.label):
            if span.start < budget < span.end:
                budget = span.start
        return super().cut(example, budget)


def _holds_spans(column: Column) -> bool:
    """Whether most filled cells are span tags. Without prefixes, most must be the letter O."""
    cells = [cell for cell in column.cells if cell not in BLANKS]
    has_prefixes = any(is_span_tag(cell) and cell != OUTSIDE for cell in cells)
    return 2 * sum(is_span_tag(cell) or (has_prefixes and is_outside(cell)) for cell in cells) > len(cells)


def _outer(columns: Sequence[Column]) -> list[Column]:
    """Return the columns whose spans do not lie within the longer or more numerous spans of another."""
    rows = [marked_rows(column.cells) for column in columns]
    return [
        column
        for column, own in zip(columns, rows, strict=True)
        if not any(len(own) < len(other) and len(own - other) <= _STRAY_SHARE * len(own) for other in rows)
    ]
