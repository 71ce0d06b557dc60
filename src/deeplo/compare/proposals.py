"""Which candidates to try next. The field grows by one technique at a time, on top of whatever does best so far."""

from collections.abc import Iterator, Mapping, Sequence

from deeplo.compare.request import GROUPS
from deeplo.compare.results import CandidateResults
from deeplo.compare.search_space import CandidateSpec, Combination, SearchSpace
from deeplo.core.errors import InputError
from deeplo.core.learner import Refusal

Proposal = tuple[CandidateSpec, CandidateResults | None]
"""A candidate, and the one that it adds a technique to."""


def plain_models(space: SearchSpace) -> list[CandidateSpec]:
    """The trivial baselines, and the models that need no vectors. Naming only ones that cannot work is an error."""
    answers = {model: space[Combination(model)] for model in space.options("model")}
    refusals = [f"model={name} {each.reason}." for name, each in answers.items() if isinstance(each, Refusal)]
    if len(refusals) == len(answers) and not any(_models_that_need_vectors(space, ())):
        raise InputError(f"{refusals[0]} `deeplo list` shows what fits what.")
    return list(
        dict.fromkeys([*space.trivial(), *(each for each in answers.values() if isinstance(each, CandidateSpec))])
    )


def proposals(space: SearchSpace, ranked: Sequence[CandidateResults]) -> Iterator[Proposal]:
    """Each technique on the best candidate that takes it; and where that one is slow, on the best quick one too."""
    yield from ((spec, None) for spec in _models_that_need_vectors(space, ranked))
    for group in GROUPS[1:]:
        for option in space.options(group):
            for base, combination in _pairings(group, option, ranked):
                if isinstance(spec := space[combination], CandidateSpec) and not spec.offers.is_trivial:
                    yield spec, base
                    if not base.spec.offers.is_slow:
                        break


def extensions(space: SearchSpace, base: CandidateResults) -> Iterator[Proposal]:
    """All that `proposals` might bring because of one candidate."""
    for group in GROUPS[1:]:
        for option in space.options(group):
            specs = (space[combination] for _, combination in _pairings(group, option, [base]))
            yield from ((spec, base) for spec in specs if isinstance(spec, CandidateSpec))
    yield from ((spec, None) for spec in _models_that_need_vectors(space, [base]))


def _pairings(
    group: str, option: str, bases: Sequence[CandidateResults]
) -> Iterator[tuple[CandidateResults, Combination]]:
    """Vectors come first and a strategy last, so that each candidate has one base."""
    for base in bases:
        combination = base.spec.combination
        if not (base.is_trivial or base.stopped or {group, "strategy"} & combination.choices().keys()):
            yield base, combination.having(group, option)


def _models_that_need_vectors(space: SearchSpace, ranked: Sequence[CandidateResults]) -> Iterator[CandidateSpec]:
    """A quick one with every source of vectors, and a network with the source that does best so far."""
    sources = space.options("embeddings")
    tried = [source for each in ranked if (source := each.spec.combination.embeddings) in sources]
    for model in space.options("model"):
        if _needs_vectors(space, model):
            for source in dict.fromkeys([*tried, *sources]):
                if isinstance(spec := space[Combination(model, source)], CandidateSpec):
                    yield spec
                    if spec.is_network:
                        break


def _needs_vectors(space: SearchSpace, model: str) -> bool:
    return isinstance(plain := space[Combination(model)], Refusal) and plain.needs == "vectors"


def left_out(space: SearchSpace, candidates: Sequence[CandidateResults]) -> Mapping[str, list[str]]:
    """The options that no candidate has and that the user named or could unlock, as `key=option`, by the reason."""
    reasons: dict[str, list[str]] = {}
    for group in GROUPS:
        entered = {getattr(each.spec.combination, group) for each in candidates}
        for option in (option for option in space.options(group) if option not in entered):
            if group != "model":
                combinations = [combination for _, combination in _pairings(group, option, candidates)]
            elif _needs_vectors(space, option):
                given = (Combination(option, source) for source in space.options("embeddings"))
                combinations = [
                    Combination(option),
                    *(each for each in given if isinstance(space[each], CandidateSpec)),
                ]
            else:
                combinations = [Combination(option)]
            if reason := _reason([space[each] for each in combinations], is_named=group in space.request.named):
                reasons.setdefault(reason, []).append(f"{group}={option}")
    return reasons


def _reason(answers: Sequence[CandidateSpec | Refusal], is_named: bool) -> str | None:
    refusals = [each for each in answers if isinstance(each, Refusal)]
    if any(isinstance(each, CandidateSpec) and not each.offers.is_trivial for each in answers):
        return "was not reached: raise the budget"
    if liftable := [each for each in refusals if each.needs]:
        return min(liftable, key=lambda each: each.needs == "vectors").reason
    return next((each.reason for each in refusals), "has no model to go with") if is_named else None
