"""The many ways in which files spell the tags of spans."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from pathlib import Path

from deeplo.core.errors import InputError, Notice, quoted
from deeplo.core.spans import OUTSIDE, is_span_tag
from deeplo.formats.sentences.sentence import Sentence

BLANKS = frozenset({"", "_", "-"})
"""These mean outside in a file that has no other tag for that, and otherwise that the tag is missing."""
_OUTSIDE = frozenset({"o", "0", "out", "outside", "none"})
_UNTYPED = "SPAN"
_SPELLINGS = (
    re.compile(r"(?P<prefix>[BIESLU])[-_.:](?P<type>.+)", re.IGNORECASE | re.DOTALL),
    re.compile(r"(?P<type>.+)[-_.:](?P<prefix>[BIESLU])", re.DOTALL),
    re.compile(r"(?P<prefix>[BIESLU])(?P<type>)"),
)
_BY_CHANCE = 0.001


def is_outside(tag: str) -> bool:
    return tag.lower() in _OUTSIDE


def respell_as_spans(sentences: Sequence[Sentence], path: Path) -> list[Notice]:
    """Rewrite each tag as O, as a prefix and a type such as B-PER, or as "" where it is missing."""
    counts = Counter(tag for sentence in sentences for tag in sentence.tags)
    outside = {tag for tag in counts if is_outside(tag)} or _only_bare_tag(counts)
    blanks = BLANKS.intersection(counts)
    spelt = dict.fromkeys(blanks, "" if outside else OUTSIDE) | dict.fromkeys(outside, OUTSIDE)
    respelt = _respelling(counts.keys() - spelt.keys(), may_lack_prefixes=bool(spelt))
    for sentence in sentences:
        for tag, line in zip(sentence.tags, sentence.lines, strict=True):
            if tag not in spelt:
                spelt[tag] = _required(respelt(tag), path, line)
        sentence.tags = [spelt[tag] for tag in sentence.tags]
    if blanks and not outside:
        return _end_unfinished_work(sentences, path)
    return []


def _only_bare_tag(counts: Counter[str]) -> set[str]:
    """Find the tag for outside, however it is spelt: the commonest one, if all the others have prefixes."""
    bare = [tag for tag in counts if tag not in BLANKS and not is_span_tag(tag)]
    return set(bare) if len(counts) > 1 and bare == [counts.most_common(1)[0][0]] else set()


def _respelling(tags: Collection[str], may_lack_prefixes: bool) -> Callable[[str], str]:
    """Return the respelling that fits all tags. Without prefixes, neighbours of one type are one span."""
    for spelling in _SPELLINGS:
        found = [match for tag in tags if (match := spelling.fullmatch(tag))]
        if len(found) == len(tags) and any(match["prefix"] in "BIbiSU" for match in found):
            return {match[0]: f"{match['prefix'].upper()}-{match['type'] or _UNTYPED}" for match in found}.__getitem__
    if may_lack_prefixes and not any(is_span_tag(tag) or tag.isdecimal() for tag in tags):
        return "I-{}".format
    return str


def _required(tag: str, path: Path, line: int) -> str:
    if is_span_tag(tag):
        return tag
    advice = "Write the letter O, or a prefix and a type: B-PER, I-PER. For tags that do not form spans, use task=pos."
    if tag.isdecimal():
        advice = "A number does not say where a span starts. Write the tags' names: O, B-PER, I-PER."
    raise InputError(f"{quoted(tag)} is no entity tag. {advice}", path, line)


def _end_unfinished_work(sentences: Sequence[Sentence], path: Path) -> list[Notice]:
    """Decide whether sentences without a tag have no entity or are unannotated, in a file that has no O.

    It is taken to have none, unless it is in a final run of such sentences that is too long to be chance.
    """
    is_empty = [set(sentence.tags) == {OUTSIDE} for sentence in sentences]
    done = max((number for number, empty in enumerate(is_empty, 1) if not empty), default=0)
    if ((sum(is_empty[:done]) + 1) / (done + 2)) ** (len(sentences) - done) < _BY_CHANCE or not done:
        for sentence in sentences[done:]:
            sentence.tags = [""] * len(sentence.tags)
    lines = [sentence.lines[0] for sentence in sentences if set(sentence.tags) == {OUTSIDE}]
    message = f"Sentences without any tag that are taken to have no entity: {len(lines):,}."
    advice = "If some are not annotated yet, write O for the other words of those that are."
    return [Notice(f"{message} {advice}", path, lines[0])] if lines else []


def marked_rows(tags: Iterable[str]) -> set[int]:
    """Return the positions of the tags that are part of a span."""
    return {position for position, tag in enumerate(tags) if tag not in BLANKS and not is_outside(tag)}
