"""The top of a comparison's report: three sentences of advice, and a picture of each technique's gain."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from deeplo.compare.answer import Answer, Verdict
from deeplo.core.errors import amount
from deeplo.report.tables import number, signed, size_of
from deeplo.report.writing.wording import capitalised, explained, in_words, listed, technique, techniques_of
from deeplo.stats.intervals import data_to_settle
from deeplo.stats.verdicts import CANNOT_TELL, HELPS, HURTS

_MOST_TIMES_THE_LABELS = 50  # beyond this, a forecast says only that the difference is very small


@dataclass(frozen=True)
class Bar:
    """One row of the picture. `positions` are those of its low end, its value and its high end, from 0 to 100."""

    name: str
    does: str
    against: str
    verdict: str
    change: str
    remark: str
    positions: Sequence[float]


class Advice:
    """`sign` is 1 if a higher score is better, and otherwise -1."""

    def __init__(self, answer: Answer, sign: int) -> None:
        self.answer, self.sign = answer, sign
        self.unit, self.labels = size_of(answer.labels)
        self._choices = {row.name: row.choices for row in answer.rows}

    def name(self, candidate: str) -> str:
        members = [in_words(choices) for choices in self._choices.get(candidate, [{"model": candidate}])]
        if len(members) == 1:
            return members[0]
        kind = (
            f"the best of {len(members)} models for each layer" if "by layer" in candidate else f"an {candidate} models"
        )
        return f"{kind} ({'; '.join(members)})"

    def sentences(self) -> list[str]:
        return [self._what_to_use(), self._what_helps(), self._what_next()]

    def labels_to_settle(self, verdict: Verdict) -> str:
        """Say roughly how many labels would decide an open comparison, if its difference stays as it is."""
        if (found := verdict.finding.estimate) is None or verdict.finding.verdict != CANNOT_TELL:
            return ""
        if (times := data_to_settle(found)) > _MOST_TIMES_THE_LABELS:
            return f"over {_rounded(_MOST_TIMES_THE_LABELS * self.labels)}"
        return f"about {_rounded(max(times, 1.5) * self.labels)}"

    def doubt_about_choice(self) -> str:
        """Say how much worse than its reference the winner could be, if their comparison is undecided."""
        item = next((item for item in self.answer.verdicts if item.name == self.answer.rows[0].name), None)
        found = item.finding.estimate if item and item.finding.verdict == CANNOT_TELL else None
        if item is None or found is None or not 0 < found.error < math.inf:
            return ""
        loss = max(-self.sign * end for end in found.interval())
        return (
            f"The choice is not clearly better than {self.name(item.against)}: it could be up to "
            f"{max(loss, 0.001):.3f} worse."
        )

    def picture(self) -> tuple[list[Bar], float]:
        """Return a bar for each comparison that has an interval, and the position of zero. Right is better."""
        points = [
            (item, sorted(self.sign * value for value in (found.value, *found.interval())))
            for item in self.answer.verdicts
            if (found := item.finding.estimate) and math.isfinite(found.error)
        ]
        ends = [0.0, *(value for _, values in points for value in values)]
        left, width = min(ends), max(ends) - min(ends) or 1.0

        def position(value: float) -> float:
            return round(3 + 94 * (value - left) / width, 1)

        bars = [self._bar(item, values[-1], list(map(position, values))) for item, values in points]
        return bars, position(0)

    def _bar(self, item: Verdict, largest_gain: float, positions: Sequence[float]) -> Bar:
        members = self._choices[item.name]
        parts = techniques_of(members[0])[-1 if _is_added(item) else 0 :]
        does = " ".join(part.does for part in parts) if len(members) == 1 else "Combines the answers of its models."
        against = f"Compared with {self.name(item.against)}."
        if item.against in ("guessing", "majority", "identity"):
            against = f"Compared with {self.name(item.against)}, which {_lower(technique('model', item.against).does)}"
        remark = ""
        if needed := self.labels_to_settle(item):
            remark = f"It gains at most {max(largest_gain, 0.001):.3f}. To settle it: {needed} {self.unit}."
        if item.finding.estimate and not (item.finding.estimate.error or item.difference):
            remark = "Both did equally well on each of your examples."
        name = capitalised(self._technique(item))
        return Bar(name, does, against, item.finding.verdict, signed(item.difference), remark, positions)

    def _technique(self, item: Verdict) -> str:
        """Name what the candidate adds to its reference or, if it is a different model, the whole of it."""
        if _is_added(item):
            return f"adding {techniques_of(self._choices[item.name][0])[-1].name}"
        return self.name(item.name)

    def _what_to_use(self) -> str:
        answer, expected = self.answer, self.answer.expected
        winner = f"The best choice is {self.name(answer.rows[0].name)}"
        if expected is None or answer.is_too_few:
            return f"{winner}, by {explained(answer.metric)}."
        return (
            f"{winner}: on new data like yours, expect its {explained(answer.metric)} to be about "
            f"{number(expected.value)}, and very likely between {number(expected.low)} and {number(expected.high)}."
        )

    def _what_helps(self) -> str:
        answer = self.answer
        if answer.is_too_few:
            return f"{amount(answer.labels)} are too few to tell techniques apart."
        if answer.beats_trivial is False:
            return "Nothing beats the trivial baseline, so no model has been shown to learn from these labels."
        by_verdict = {
            kind: [item for item in answer.verdicts if item.finding.verdict == kind] for kind in (HELPS, HURTS)
        }
        gains = [
            f"{self._technique(item)} ({signed(item.difference)} over {self.name(item.against)})"
            for item in by_verdict[HELPS]
        ]
        parts = [f"Clear gains come from {listed(gains)}" if gains else "No technique brings a clear gain"]
        if hurts := len(by_verdict[HURTS]):
            parts.append(f"{hurts} technique{'s do' if hurts > 1 else ' does'} clearly worse")
        if undecided := len(answer.verdicts) - len(gains) - hurts:
            parts.append(f"{undecided} comparison{'s are' if undecided > 1 else ' is'} undecided")
        return f"{'; '.join(parts)}."

    def _what_next(self) -> str:
        answer = self.answer
        if answer.is_too_few:
            return "Label more, and compare again."
        if answer.beats_trivial is False:
            return "Check that the labels belong to the inputs, and that each label has enough examples."
        if answer.curve is None:
            return f"This rests on {amount(answer.labels)}; what more labels would bring was not measured."
        return (
            f"Going from {self.labels:,} to {2 * self.labels:,} labelled {self.unit} would change the score by about "
            f"{signed(answer.curve.gain)}, by extrapolation."
        )


def _is_added(item: Verdict) -> bool:
    return item.name.startswith(f"{item.against} + ")


def _rounded(count: float) -> str:
    """Format a count with two significant digits."""
    return f"{float(f'{count:.2g}'):,.0f}"


def _lower(sentence: str) -> str:
    return sentence[:1].lower() + sentence[1:]
