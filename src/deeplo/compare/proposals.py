"""Proposes candidates. Each new one adds a single technique to the best candidate so far that accepts it."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

from deeplo.compare.answer import FAILED
from deeplo.compare.request import GROUPS
from deeplo.compare.results import CandidateResults
from deeplo.compare.search_space import FURTHER_FILES, CandidateSpec, Combination, SearchSpace
from deeplo.core.errors import InputError
from deeplo.core.learner import Refusal

Proposal = tuple[CandidateSpec, CandidateResults | None]
"""A candidate, and the one that it adds a technique to."""

_ADAPTATION, _TRANSFER = "adapt_encoder", "transfer"


def plain_models(space: SearchSpace) -> list[CandidateSpec]:
    """List the trivial baselines and the models that need no vectors. Raise an error if no named model can work."""
    answers = {model: space[Combination(model)] for model in space.options("model")}
    refusals = [f"model={name} {answer.reason}." for name, answer in answers.items() if isinstance(answer, Refusal)]
    if len(refusals) == len(answers) and not any(_models_that_need_vectors(space, ())):
        raise InputError(f"{refusals[0]} `deeplo list` shows what fits what.")
    specs = [answer for answer in answers.values() if isinstance(answer, CandidateSpec)]
    return list(dict.fromkeys([*space.trivial(), *specs]))


def proposals(space: SearchSpace, ranked: Sequence[CandidateResults]) -> Iterator[Proposal]:
    """Yield each technique added to the best candidate that accepts it and, if that is slow, to the best quick one.

    Related data also goes to the best encoder wherever it ranks, since it can lift an encoder past the leader.
    """
    yield from ((spec, None) for spec in _models_that_need_vectors(space, ranked))
    for group in GROUPS[1:]:
        for option in space.options(group):
            for base, spec in _accepting(space, group, option, ranked):
                yield spec, base
                if not base.spec.offers.is_slow:
                    break
    encoders = [result for result in ranked if result.spec.offers.is_slow and _TRANSFER in space.options("strategy")]
    yield from ((spec, base) for base, spec in islice(_accepting(space, "strategy", _TRANSFER, encoders), 1))


def _accepting(
    space: SearchSpace, group: str, option: str, bases: Sequence[CandidateResults]
) -> Iterator[tuple[CandidateResults, CandidateSpec]]:
    for base, combination in _pairings(group, option, bases):
        if isinstance(spec := space[combination], CandidateSpec) and not spec.offers.is_trivial:
            yield base, spec


def rescues(space: SearchSpace, candidates: Sequence[CandidateResults]) -> Iterator[Proposal]:
    """Yield adaptation for each encoder that failed by itself, since it may only lack the text's script."""
    for combination in _adapted_failures(candidates) if _ADAPTATION in space.options("strategy") else ():
        if isinstance(spec := space[combination], CandidateSpec):
            yield spec, None


def _adapted_failures(candidates: Sequence[CandidateResults]) -> list[Combination]:
    failed = (each.spec for each in candidates if each.stopped == FAILED and each.spec.downloads)
    return [spec.combination.having("strategy", _ADAPTATION) for spec in failed if len(spec.combination.choices()) == 1]


def extensions(space: SearchSpace, base: CandidateResults) -> Iterator[Proposal]:
    """Yield every candidate that `proposals` could derive from `base`."""
    for group in GROUPS[1:]:
        for option in space.options(group):
            specs = (space[combination] for _, combination in _pairings(group, option, [base]))
            yield from ((spec, base) for spec in specs if isinstance(spec, CandidateSpec))
    yield from ((spec, None) for spec in _models_that_need_vectors(space, [base]))


def _pairings(
    group: str, option: str, bases: Sequence[CandidateResults]
) -> Iterator[tuple[CandidateResults, Combination]]:
    """Add the option to each base. Vectors are added before a strategy, so each candidate has only one base."""
    for base in bases:
        combination = base.spec.combination
        if not (base.is_trivial or base.stopped or {group, "strategy"} & combination.choices().keys()):
            yield base, combination.having(group, option)


def _models_that_need_vectors(space: SearchSpace, ranked: Sequence[CandidateResults]) -> Iterator[CandidateSpec]:
    """Yield quick models with every source of vectors, and networks with only the best source so far."""
    sources = space.options("embeddings")
    tried = [source for result in ranked if (source := result.spec.combination.embeddings) in sources]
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
    """Group by reason the untried options that the user named or could make available, and the unused inputs."""
    reasons: dict[str, list[str]] = {}
    for group in GROUPS:
        entered = {getattr(result.spec.combination, group) for result in candidates}
        for option in (option for option in space.options(group) if option not in entered):
            if group != "model":
                combinations = [combination for _, combination in _pairings(group, option, candidates)]
                combinations += _adapted_failures(candidates) if option == _ADAPTATION else []
            elif _needs_vectors(space, option):
                given = (Combination(option, source) for source in space.options("embeddings"))
                combinations = [Combination(option), *(pair for pair in given if not isinstance(space[pair], Refusal))]
            else:
                combinations = [Combination(option)]
            if reason := _reason([space[choice] for choice in combinations], is_named=group in space.request.named):
                reasons.setdefault(reason, []).append(f"{group}={option}")
    tried, possible = _usage(space, [each.spec for each in candidates if each.folds]), _usage(space, space.specs())
    for key in (key for key, is_used in possible.items() if not tried.get(key)):
        reason = "was used by no candidate that finished: raise the budget"
        if not possible[key]:
            reason = "is used by none of the models and strategies that could run here"
        reasons.setdefault(reason, []).append(f"dataset.{key}")
    return reasons


def _usage(space: SearchSpace, specs: Sequence[CandidateSpec]) -> dict[str, bool]:
    """For each optional input that the user gave, say whether any of these candidates uses it."""
    dataset, given = space.components.dataset, {override.key for override, _ in space.request.settings}
    used = {key: any(key in spec.reads for spec in specs) for key in FURTHER_FILES if f"dataset.{key}" in given}
    for resource in dataset.given():
        for spec in specs:
            for key, does in resource.usage(dataset, spec.offers, "embeddings" in spec.combination.choices()).items():
                used[key] = used.get(key, False) or does
    return used


def _reason(answers: Sequence[CandidateSpec | Refusal], is_named: bool) -> str | None:
    refusals = [answer for answer in answers if isinstance(answer, Refusal)]
    if any(isinstance(answer, CandidateSpec) and not answer.offers.is_trivial for answer in answers):
        return "was not reached: raise the budget"
    if liftable := [answer for answer in refusals if answer.needs]:
        return min(liftable, key=lambda answer: answer.needs == "vectors").reason
    return next((answer.reason for answer in refusals), "has no model to go with") if is_named else None
