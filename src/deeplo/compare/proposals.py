"""Which candidates to try next. The field grows by one technique at a time, on top of whatever does best so far."""

from collections.abc import Iterator, Mapping, Sequence

from deeplo.compare.request import GROUPS
from deeplo.compare.results import Standing
from deeplo.compare.search_space import Candidate, Entry, Field
from deeplo.core.errors import InputError
from deeplo.core.learner import Refusal

Proposal = tuple[Entry, Standing | None]
"""A candidate, and the one that it adds a technique to."""


def plain_models(field: Field) -> list[Entry]:
    """The trivial baselines, and the models that need no vectors. Naming only ones that cannot work is an error."""
    answers = {model: field[Candidate(model)] for model in field.options("model")}
    refusals = [f"model={name} {each.reason}." for name, each in answers.items() if isinstance(each, Refusal)]
    if len(refusals) == len(answers) and not any(_models_that_need_vectors(field, ())):
        raise InputError(f"{refusals[0]} `deeplo list` shows what fits what.")
    return list(dict.fromkeys([*field.trivial(), *(each for each in answers.values() if isinstance(each, Entry))]))


def proposals(field: Field, ranked: Sequence[Standing]) -> Iterator[Proposal]:
    """Each technique on the best candidate that takes it; and where that one is slow, on the best quick one too."""
    yield from ((entry, None) for entry in _models_that_need_vectors(field, ranked))
    for group in GROUPS[1:]:
        for option in field.options(group):
            for base, candidate in _pairings(group, option, ranked):
                if isinstance(entry := field[candidate], Entry) and not entry.offers.is_trivial:
                    yield entry, base
                    if not base.entry.offers.is_slow:
                        break


def followers(field: Field, base: Standing) -> Iterator[Proposal]:
    """All that `proposals` might bring because of one candidate."""
    for group in GROUPS[1:]:
        for option in field.options(group):
            entries = (field[candidate] for _, candidate in _pairings(group, option, [base]))
            yield from ((entry, base) for entry in entries if isinstance(entry, Entry))
    yield from ((entry, None) for entry in _models_that_need_vectors(field, [base]))


def _pairings(group: str, option: str, bases: Sequence[Standing]) -> Iterator[tuple[Standing, Candidate]]:
    """Vectors come first and a strategy last, so that each candidate has one base."""
    for base in bases:
        candidate = base.entry.candidate
        if not (base.is_trivial or base.stopped or {group, "strategy"} & candidate.choices().keys()):
            yield base, candidate.having(group, option)


def _models_that_need_vectors(field: Field, ranked: Sequence[Standing]) -> Iterator[Entry]:
    """A quick one with every source of vectors, and a network with the source that does best so far."""
    sources = field.options("embeddings")
    tried = [source for each in ranked if (source := each.entry.candidate.embeddings) in sources]
    for model in field.options("model"):
        if _needs_vectors(field, model):
            for source in dict.fromkeys([*tried, *sources]):
                if isinstance(entry := field[Candidate(model, source)], Entry):
                    yield entry
                    if entry.is_network:
                        break


def _needs_vectors(field: Field, model: str) -> bool:
    return isinstance(plain := field[Candidate(model)], Refusal) and plain.needs == "vectors"


def left_out(field: Field, standings: Sequence[Standing]) -> Mapping[str, list[str]]:
    """The options that no candidate has and that the user named or could unlock, as `key=option`, by the reason."""
    reasons: dict[str, list[str]] = {}
    for group in GROUPS:
        entered = {getattr(each.entry.candidate, group) for each in standings}
        for option in (option for option in field.options(group) if option not in entered):
            if group != "model":
                candidates = [candidate for _, candidate in _pairings(group, option, standings)]
            elif _needs_vectors(field, option):
                given = (Candidate(option, source) for source in field.options("embeddings"))
                candidates = [Candidate(option), *(each for each in given if isinstance(field[each], Entry))]
            else:
                candidates = [Candidate(option)]
            if reason := _reason([field[each] for each in candidates], is_named=group in field.request.named):
                reasons.setdefault(reason, []).append(f"{group}={option}")
    return reasons


def _reason(answers: Sequence[Entry | Refusal], is_named: bool) -> str | None:
    refusals = [each for each in answers if isinstance(each, Refusal)]
    if any(isinstance(each, Entry) and not each.offers.is_trivial for each in answers):
        return "was not reached: raise the budget"
    if liftable := [each for each in refusals if each.needs]:
        return min(liftable, key=lambda each: each.needs == "vectors").reason
    return next((each.reason for each in refusals), "has no model to go with") if is_named else None
