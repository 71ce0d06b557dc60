"""Named entities, and any other tagging whose tags form spans."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from deeplo.data.errors import InputError, quoted
from deeplo.data.examples import Example
from deeplo.data.formats.conllu import EMPTY
from deeplo.data.formats.row import Column
from deeplo.data.formats.sentence import Sentence
from deeplo.data.formats.text_file import TextFile
from deeplo.data.records import Records, Scores, Weights, precision_recall_f1
from deeplo.data.spans import OUTSIDE, detect_scheme, is_span_tag, spans_of, to_bio
from deeplo.tasks.tagging import Tagging

_HEADERS = ("ner", "nertag", "nertags", "entity")
_MISC_ATTRIBUTE = re.compile(r"[\t|](\w+)=[BISU]-[^\t]*$")


class NamedEntities(Tagging):
    """Typed spans, scored by F1 over exact matches. Any of IOB1, BIO, BIOES and BILOU is read as BIO."""

    name = "ner"
    primary = "f1"
    has_spans = True
    conllu_field = "misc:NER"

    def choose_columns(self, columns: Sequence[Column], words: Column | None) -> Sequence[Column]:
        """The last column of span tags, since CoNLL-2003 and its followers put chunks before entities."""
        named = [column for column in columns if column.header in _HEADERS]
        of_spans = [column for column in columns if 2 * sum(map(is_span_tag, column.cells)) > len(column.cells)]
        with_entities = [column for column in of_spans if set(column.cells) != {OUTSIDE}]
        return (named or with_entities or of_spans or (columns if words else []))[-1:]

    def find_conllu_field(self, file: TextFile) -> str:
        for _, line in file.lines():
            if not line.startswith("#") and (found := _MISC_ATTRIBUTE.search(line)):
                return f"misc:{found[1]}"
        raise InputError(
            "No word has an entity tag such as NER=B-PER in its last column. "
            "If the tags stand elsewhere, name the place with dataset.label_column.",
            file.path,
        )

    def checked_tags(self, sentence: Sentence, path: Path, is_conllu_column: bool) -> list[str]:
        tags = [OUTSIDE if tag == EMPTY and sentence.conllu is not None else tag for tag in sentence.tags]
        for tag, line in zip(tags, sentence.lines, strict=True):
            if not is_span_tag(tag):
                raise InputError(
                    f"{quoted(tag)} is no entity tag. Write the letter O, or a prefix and a type: B-PER, I-PER. "
                    "For tags that do not form spans, use task=pos.",
                    path,
                    line,
                )
        return tags

    def canonical(self, tags: Sequence[str]) -> tuple[str, ...]:
        return to_bio(tags)

    def describe_tags(self, sentences: Iterable[Sequence[str]]) -> dict[str, str | int]:
        return {"scheme": detect_scheme(sentences)}

    def label_record(self, gold: Sequence[str], predicted: Sequence[str]) -> Counter[str]:
        spans = {"gold": spans_of(gold), "predicted": spans_of(predicted)}
        spans["matched"] = [span for span in spans["gold"] if span in spans["predicted"]]
        return Counter(
            name for side, found in spans.items() for span in found for name in (side, f"{side}:{span.type}")
        )

    def score(self, records: Records, weights: Weights = None) -> Scores:
        spans = precision_recall_f1(*(records.total(side, weights) for side in ("matched", "predicted", "gold")))
        return {"f1": spans["f1"]} | spans | super().score(records, weights)

    def label_counts(self, examples: Iterable[Example]) -> Counter[str]:
        return Counter(span.type for example in examples for span in spans_of(example.label))

    def label_choices(self, names: Iterable[str]) -> list[str]:
        types = {name[2:] if is_span_tag(name) else name for name in names if name != OUTSIDE}
        return [OUTSIDE, *(f"{prefix}-{name}" for name in sorted(types) for prefix in "BI")]

    def cut(self, example: Example, budget: int) -> Example | None:
        """A span that the budget would cut through is left out whole."""
        for span in spans_of(example.label):
            if span.start < budget < span.end:
                budget = span.start
        return super().cut(example, budget)
