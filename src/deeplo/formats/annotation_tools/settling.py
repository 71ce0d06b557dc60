"""Reduces what the annotators marked to one set of spans for each text, without overlaps."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from deeplo.core.errors import Notice
from deeplo.core.read_options import ReadOptions
from deeplo.formats.annotation_tools.annotated_text import AnnotatedText, CharacterSpan, without_spaces
from deeplo.formats.annotation_tools.offsets import Counting, RawSpan, counting_of, placed

CHANCE = 0.01
"""Texts count as not yet annotated if the chance that they truly have no spans is below this."""

Reading = tuple[list[AnnotatedText], list[Notice]]


@dataclass(frozen=True)
class Draft:
    """A text with each annotator's spans. `spans_file` is where the spans stand, if not beside the text."""

    text: AnnotatedText
    annotations: Sequence[Sequence[RawSpan]]
    spans_file: Path | None = None


class Tally:
    """Counts what was done while reading. Each kind becomes one notice, at the place where it first happened."""

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()
        self._places: dict[str, tuple[Path, int]] = {}

    def add(self, what: str, text: AnnotatedText, count: int = 1) -> None:
        """Count an event. `what` is its message, with `{}` in place of the count."""
        if count:
            self._counts[what] += count
            self._places.setdefault(what, (text.path, text.line))

    def notices(self) -> list[Notice]:
        return [Notice(what.format(f"{count:,}"), *self._places[what]) for what, count in self._counts.items()]


def settle(drafts: Sequence[Draft], usual: Counting, tally: Tally) -> list[AnnotatedText]:
    """Give each text the spans that most of its annotators agree on."""
    marked = [(draft.text.text, [span for spans in draft.annotations for span in spans]) for draft in drafts]
    counting = counting_of(marked, usual)
    if counting is not usual:
        tally.add(f"Offsets count {counting.value}. Texts read so: {{}}.", drafts[0].text, len(drafts))
    return [replace(draft.text, spans=_agreed(draft, counting, tally)) for draft in drafts]


def _agreed(draft: Draft, counting: Counting, tally: Tally) -> list[CharacterSpan] | None:
    text = draft.text
    votes: Counter[frozenset[CharacterSpan]] = Counter()
    for raw in draft.annotations:
        found = placed(raw, text.text, counting, draft.spans_file or text.path)
        later_parts = len(found) - sum(not span.continues for span in raw)
        tally.add("Later parts of discontinuous spans, which became spans of their own: {}.", text, later_parts)
        votes[_trimmed(found, text.text)] += 1
    if not votes:
        return None
    spans, count = votes.most_common(1)[0]
    if 2 * count <= votes.total():
        tally.add("Texts left unlabelled because their annotators disagree: {}. Settle them in the tool.", text)
        return None
    tally.add("Texts whose annotators disagree, and that got the majority's spans: {}.", text, len(votes) > 1)
    kept = outermost(spans)
    if not all(span.label for span in kept):
        tally.add("Texts left unlabelled because a span has no label: {}. Label those spans in the tool.", text)
        return None
    tally.add("Spans left out because they overlap one that is at least as long: {}.", text, len(spans) - len(kept))
    return kept


def _trimmed(spans: Iterable[CharacterSpan], text: str) -> frozenset[CharacterSpan]:
    edges = ((without_spaces(text, span.start, span.end), span.label) for span in spans)
    return frozenset(CharacterSpan(*offsets, label.strip()) for offsets, label in edges if offsets)


def outermost(spans: Iterable[CharacterSpan]) -> list[CharacterSpan]:
    """Of spans that overlap, keep the longest; on a tie, the earliest, and then the first label in the alphabet."""
    kept: list[CharacterSpan] = []
    for span in sorted(spans, key=lambda span: (span.start - span.end, span.start, not span.label, span.label)):
        index = bisect_left(kept, span)
        if not any(other.start < span.end and span.start < other.end for other in kept[max(index - 1, 0) : index + 1]):
            kept.insert(index, span)
    return kept


def unreached(texts: Sequence[AnnotatedText]) -> set[int]:
    """Find the texts that the annotator has not reached: a long run without spans at either end.

    If a share p of the texts between those runs has no spans, k such texts in a row have the chance p ** k.
    """
    marked = [index for index, text in enumerate(texts) if text.spans]
    if not marked:
        return set(range(len(texts)))
    between = [text for text in texts[marked[0] : marked[-1] + 1] if text.spans is not None]
    share = (len(between) - len(marked) + 1) / (len(between) + 2)
    runs = (range(marked[0]), range(marked[-1] + 1, len(texts)))
    return {index for run in runs if share ** len(run) < CHANCE for index in run}


def without_unannotated(
    texts: Sequence[AnnotatedText], unannotated: set[int], tool: str, options: ReadOptions, tally: Tally
) -> list[AnnotatedText]:
    """Make the texts at the positions `unannotated` unlabelled if they have no spans, and count both kinds.

    doccano and brat store a text that nobody has read exactly as they store one that has no entities.
    """
    if options.format == f"{tool}:complete":
        return list(texts)
    found = []
    for index, text in enumerate(texts):
        if text.spans == [] and index in unannotated:
            advice = f"If they were read and have no entities, set dataset.format={tool}:complete."
            tally.add(f"Texts without spans that count as not yet annotated: {{}}. {advice}", text)
            text = replace(text, spans=None)
        tally.add("Texts without spans that count as having no entities: {}.", text, text.spans == [])
        found.append(text)
    return found
