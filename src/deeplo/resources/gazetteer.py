"""Labelling text by looking it up in lists of names or keywords (Dembowski et al. 2017)."""

import functools
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any, Literal

from deeplo.core.examples import Text
from deeplo.core.spans import OUTSIDE, Span
from deeplo.core.task import Task

Case = Literal["capitalized", "any", "exact"]

# Thai and Lao, Myanmar, Khmer, kana and Han put no spaces between words.
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\U00020000-\U0003ffff]")
_ENTRIES = ""  # no piece is empty, so a node of the trie keeps its entries under this key


@dataclass(frozen=True, kw_only=True)
class MatchRules:
    """`case` is one rule, or one for each label. `capitalized` ignores case, but wants a capital in the first word.

    It is the default in tagging, and `any` for whole texts. Of equally good matches, the label that comes first in
    `priority` wins. `merge` makes one span of neighbours with one label, such as a given name and a surname.
    """

    case: Case | Mapping[str, Case] | None = field(default=None, hash=False)
    priority: tuple[str, ...] = ()
    merge: bool = True

    def case_of(self, label: str, default: Case) -> Case:
        return (self.case.get(label) if isinstance(self.case, Mapping) else self.case) or default


class Gazetteer:
    """Takes the longest match from left to right. A match of one word does not count if that is a stop word.

    Entries and text are both cut into `pieces`, so it does not matter how either was tokenized.
    """

    def __init__(self, lists: Mapping[str, Sequence[str]], stop_words: Collection[str], rules: MatchRules) -> None:
        self.lists, self.stop_words, self.rules = lists, stop_words, rules
        self.labels = list(dict.fromkeys([*(label for label in rules.priority if label in lists), *sorted(lists)]))
        stopped = {_pieces(word.casefold()) for word in stop_words}
        self._trie: dict[str, Any] = {}
        for label in self.labels:
            for entry in lists[label]:
                if (folded := _pieces(entry.casefold())) and folded not in stopped:
                    node = self._trie
                    for piece in folded:
                        node = node.setdefault(piece, {})
                    node.setdefault(_ENTRIES, []).append((label, entry))

    def label(self, text: Text) -> Text | None:
        """BIO tags for a sentence's words. For a whole text, the label with most matches; None without any."""
        if not isinstance(text, str):
            return self._tags(text)
        votes = Counter(span.type for span in self._matches(_pieces(text), "any"))
        return max(self.labels, key=votes.__getitem__) if votes else None

    def _tags(self, words: Sequence[str]) -> tuple[str, ...]:
        tags = [OUTSIDE] * len(words)
        for label, start, end in self._matches(words, "capitalized"):
            tags[start:end] = [f"I-{label}"] * (end - start)
            if not (self.rules.merge and start > 0 and tags[start - 1][2:] == label):
                tags[start] = f"B-{label}"
        return tuple(tags)

    def _matches(self, words: Sequence[str], default_case: Case) -> Iterator[Span]:
        needs_capital = all(self.rules.case_of(label, default_case) == "capitalized" for label in self.labels)
        free = 0
        for start, word in enumerate(words):
            if start < free or (needs_capital and _is_in_small_letters(word)):
                continue
            for end, entries in reversed(list(self._entries_from(words, start))):
                fitting = (
                    label for label, entry in entries if self._fits(words[start:end], label, entry, default_case)
                )
                if (label := next(fitting, None)) is not None:
                    free = end
                    yield Span(label, start, end)
                    break

    def _entries_from(self, words: Sequence[str], start: int) -> Iterator[tuple[int, list[tuple[str, str]]]]:
        """Each end of a word at which entries end, with those entries in order of priority."""
        node = self._trie
        for end in range(start, len(words)):
            for piece in _folded_pieces(words[end]):
                if piece not in node:
                    return
                node = node[piece]
            if _ENTRIES in node:
                yield end + 1, node[_ENTRIES]

    def _fits(self, words: Sequence[str], label: str, entry: str, default_case: Case) -> bool:
        case = self.rules.case_of(label, default_case)
        if case == "exact":
            return _pieces(" ".join(words)) == _pieces(entry)
        return case == "any" or not _is_in_small_letters(words[0])


def lists_can_label(task: Task) -> bool:
    """A match is a span, or a vote for a text's class. It gives no tag to the words between matches."""
    return task.has_spans or task.kind == "classification"


def _is_in_small_letters(word: str) -> bool:
    """`eThekwini` is not, and nor is Georgian, whose letters count as small though no name has a capital."""
    return word[:1].islower() and word.islower() and word != word.title()


@functools.lru_cache(maxsize=1 << 17)
def _folded_pieces(word: str) -> tuple[str, ...]:
    return _pieces(word.casefold())


def _pieces(text: str) -> tuple[str, ...]:
    """Runs of letters and digits; but each punctuation mark, and each character of a script without spaces, alone."""
    pieces: list[str] = []
    for word in text.replace("’", "'").split():
        if word.isascii() and word.isalnum():
            pieces.append(word)
            continue
        for stands_alone, characters in groupby(word, _stands_alone):
            run = "".join(characters)
            pieces += run if stands_alone else [run]
    return tuple(pieces)


@functools.cache
def _stands_alone(character: str) -> bool:
    return unicodedata.category(character)[0] in "PS" or _UNSPACED.match(character) is not None
