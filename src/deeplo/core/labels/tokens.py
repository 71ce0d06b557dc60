"""Labels that are a tuple with a string for each token: tags, spans, or free strings."""

from collections import Counter
from collections.abc import Iterable
from itertools import compress

from deeplo.core.examples import Label
from deeplo.core.labels.base import LabelType
from deeplo.core.records import Records, Scores, Weights, precision_recall_f1
from deeplo.core.spans import spans_of, to_bio


class Tags(LabelType):
    """A tag from a fixed inventory for each token."""

    name = "tags"
    per_token = True
    has_menu = True

    def matched_names(self, label: Label, gold: Label) -> Iterable[str]:
        return compress(self.names(gold), self.matches(label, gold))


class Strings(Tags):
    """Any string for each token, such as a lemma. A prediction's `classes` are the candidates for its own tokens."""

    name = "strings"
    is_closed = False
    has_menu = False


class Spans(Tags):
    """Typed spans, as BIO tags. A span that a model starts with I- counts as if it started with B-."""

    name = "spans"

    def names(self, label: Label) -> Iterable[str]:
        return (span.type for span in spans_of(label))

    def renamed(self, label: Label, old: str, new: str) -> Label:
        return tuple(f"{tag[:2]}{new}" if tag[2:] == old else tag for tag in label)

    def matches(self, label: Label, gold: Label) -> list[bool]:
        return super().matches(to_bio(label), gold)

    def label_record(self, label: Label, gold: Label) -> Counter[str]:
        spans = {"gold": spans_of(gold), "predicted": spans_of(label)}
        spans["matched"] = [span for span in spans["gold"] if span in spans["predicted"]]
        return Counter(
            name for side, found in spans.items() for span in found for name in (side, f"{side}:{span.type}")
        )

    def score(self, records: Records, weights: Weights = None) -> Scores:
        spans = precision_recall_f1(*(records.total(side, weights) for side in ("matched", "predicted", "gold")))
        return {"f1": spans["f1"]} | spans
