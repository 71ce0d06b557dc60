"""Keeping labels that a model chose out of scores. Being harder than the rest, they would lower them."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from deeplo.core.errors import Notice
from deeplo.core.examples import Example
from deeplo.core.sampling import split_groups
from deeplo.formats.batches.batch import key_of

_CHOSEN = "chosen"
_FEWEST_TO_SCORE = 10


def marked(train: Sequence[Example], keys: Collection[str], notices: list[Notice]) -> Sequence[Example]:
    """Mark the examples with these keys as chosen, unless too few others would be left to score on."""
    keys = set(keys)
    with_marks = [
        replace(each, features={**each.features, _CHOSEN: True}) if key_of(each.input) in keys else each
        for each in train
    ]
    others = scorable(with_marks)
    message = f"A model chose {len(train) - len(others):,} of the labelled examples"
    if len({each.group for each in others}) < _FEWEST_TO_SCORE:
        advice = "For a fair score, label a batch from `deeplo suggest query=random`."
        notices.append(Notice(f"{message}, and too few others are left, so the score is probably too low. {advice}"))
        return train
    notices.append(Notice(f"{message}. They are learnt from, but only the other {len(others):,} can be scored."))
    return with_marks


def scorable(examples: Sequence[Example]) -> list[Example]:
    return [example for example in examples if _CHOSEN not in example.features]


def with_chosen(others: Sequence[Example], scored: Sequence[Example], labelled: Sequence[Example]) -> list[Example]:
    """Add to `others` the chosen examples of `labelled` that share no document or group with a scored one."""
    if not (chosen := [example for example in labelled if _CHOSEN in example.features]):
        return list(others)
    units = dict(zip((example.id for example in labelled), split_groups(labelled, fewest_named=2), strict=True))
    taken = {units[example.id] for example in scored}
    return [*others, *(example for example in chosen if units[example.id] not in taken)]
