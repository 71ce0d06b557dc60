"""Finds the ends of sentences in a run of tokens."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import regex

from deeplo.core.segmentation.decision_list import Question, decide, learn_rules
from deeplo.core.segmentation.marks import word_shape
from deeplo.core.segmentation.units import Span, fold, is_word
from deeplo.core.segmentation.writing import Written

_TERMINAL = regex.compile(r"[\p{Sentence_Terminal}\u037e།༎]")
_MARK = regex.compile(r"[\p{P}\p{S}]")
_CLOSING = regex.compile(r"[\p{Pe}”’]|''")
_OPENING = regex.compile(r"[\p{Ps}¿¡]|``")
_GOES_ON = regex.compile(r"[,;:،、，]")
_QUOTES = frozenset("\"'“”‘’«»‹›")
_PAUSES = frozenset(",;:)-–—")
_LINE_BREAK = re.compile(r"\r\n|[\n\r\u2028\x85]")
_LOOK_AHEAD = 4
_COMMON_WORDS = 300


@dataclass(frozen=True, eq=False)
class SentenceEnds:
    """Sentences end at marks and at blank lines, and at every line break if training sentences end without marks."""

    rules: Mapping[str, bool] = field(default_factory=dict)
    common_words: frozenset[str] = frozenset()  # a capital on one of these shows that a sentence starts
    capitals: bool = True
    line_breaks: bool = False

    @classmethod
    def learn(cls, sentences: Sequence[Written]) -> Self:
        """Learn from the sentences as if they followed one another in one text."""
        spans: list[Span] = []
        ends, offset = set(), 0
        for sentence in sentences:
            spans += [(start + offset, end + offset) for start, end in sentence.spans]
            offset += len(sentence.text) + 1
            ends.add(len(spans))
        text = " ".join(sentence.text for sentence in sentences)
        counts = Counter(text[start:end] for start, end in spans)
        common = [form for form, _ in counts.most_common() if form.islower() and form.isalpha()][:_COMMON_WORDS]
        capitals = 2 * sum(_case(sentence.text) == "lower" for sentence in sentences) <= len(sentences)
        line_breaks = 2 * sum(not _MARK.match(sentence.text[-1]) for sentence in sentences) > len(sentences)
        defaults = cls({}, frozenset(map(fold, common)), capitals)
        rules = learn_rules((question, at in ends) for at, question in defaults._questions(text, spans, capitals))
        return cls(rules, defaults.common_words, capitals, line_breaks)

    def cuts(self, text: str, spans: Sequence[Span]) -> list[int]:
        """Return the positions of the tokens that start a sentence, apart from the first."""
        questions = self._questions(text, spans, self.capitals and _case(text) != "lower", self._pauses)
        cuts = {at for at, question in questions if decide(self.rules, question)}
        if _LINE_BREAK.search(text):
            gaps = {at: text[spans[at - 1][1] : spans[at][0]] for at in range(1, len(spans))}
            cuts |= {at for at, gap in gaps.items() if len(_LINE_BREAK.findall(gap)) > (0 if self.line_breaks else 1)}
        return sorted(cuts)

    @cached_property
    def _pauses(self) -> frozenset[str]:
        """The commonest marks, as far as no rule ends a sentence at them. Not asking about those saves much time."""
        return _PAUSES - {context[0] for context, ends in self.rules.items() if ends and context}

    def _questions(
        self, text: str, spans: Sequence[Span], capitals: bool, skipped: frozenset[str] = frozenset()
    ) -> Iterator[tuple[int, Question]]:
        """Yield each token that follows a mark and its closing quotes, and ask whether a sentence starts there.

        `capitals` says that sentences start with capitals, so that a word in lower case shows that one goes on.
        """
        marks = [index for index, (_, end) in enumerate(spans[:-1]) if not text[end - 1].isalnum()]
        forms = [text[start:end] for start, end in spans] if marks else []
        open_quotes: set[str] = set()
        at = 0
        for index in marks:
            if index < at or not _MARK.match((form := forms[index])[-1]):
                continue
            at = index + 1
            if form in _QUOTES or _OPENING.fullmatch(form):
                open_quotes ^= {form}
                continue
            while at < len(forms) and _belongs_to_end(forms[at], spans[at - 1][1] == spans[at][0], form, open_quotes):
                open_quotes -= {forms[at], "«" if forms[at] == "»" else ""}
                at += 1
            is_skipped = at == index + 1 and form in skipped
            if at < len(forms) and not is_skipped and not _GOES_ON.match(forms[at]):
                touching = spans[at - 1][1] == spans[at][0] and form.isascii() and forms[at].isascii()
                word = forms[index - 1] if index else ""
                yield at, self._question(word, forms[index:at], forms[at : at + _LOOK_AHEAD], capitals, touching)

    def _question(self, word: str, marks: list[str], ahead: list[str], capitals: bool, touching: bool) -> Question:
        """Describe a place by the word before it, its marks, and the tokens ahead, which may touch the marks."""
        attached = is_word(marks[0])
        if attached:
            word = marks[0][:-1]
        lone = [mark for mark in marks[attached:] if _TERMINAL.match(mark[-1])]
        mark = lone[0] if lone else marks[0][-1] if attached else marks[0]
        attached &= not lone
        mark = "…" if mark.startswith("..") else mark[-1]
        following = next((form for form in ahead if is_word(form)), "")
        case = _case(following)
        if case == "lower" and not capitals:
            case = "none"
        shape = word_shape(word) if mark == "." else ""
        common = case == "upper" and len(following) > 1 and fold(following) in self.common_words
        if attached:
            default = mark == "." and common and shape not in ("title", "initial")
        else:
            ends = bool(_TERMINAL.match(mark)) or (mark == "…" and common)
            default = ends and case != "lower" and not touching and (common or shape not in ("title", "initial"))
        place = f"{'word' * attached}{mark}{' touching' * touching} {'lower' if case == 'lower' else 'other'}"
        needed = 2 if _TERMINAL.match(mark) and not attached else 3
        return Question(
            default,
            (
                (place, 4 if attached else needed),
                (f"{place} {case} {marks[-1] in _QUOTES} {is_word(ahead[0])}", 3),
                (f"{place} shape {shape} {case} {common}", 3),
                (f"{place} after {fold(word)}" if mark == "." else "", 1 if default and shape != "word" else 2),
                (f"{place} between {fold(word)} {fold(following)}", 2),
            ),
        )


def _case(text: str) -> str:
    """Whether the first letter or digit is `lower`, `upper`, a `digit`, or has no case (`none`)."""
    first = next(filter(str.isalnum, text), "")
    # Georgian letters count as lower case in Unicode, but sentences do not start with capitals.
    if first.islower() and first.title() != first:
        return "lower"
    return "upper" if first.isupper() else "digit" if first.isdigit() else "none"


def _belongs_to_end(form: str, touches: bool, mark: str, open_quotes: set[str]) -> bool:
    """Whether a token that follows a mark stays with it, as further marks and closing quotes and brackets do."""
    if _CLOSING.fullmatch(form) or (_TERMINAL.match(form) and not is_word(form)):
        return True
    if form in _QUOTES:
        return (
            (touches and (mark.isascii() or form != "“"))
            or (form == '"' and form in open_quotes)
            or (form == "»" and "«" in open_quotes)
        )
    return False
