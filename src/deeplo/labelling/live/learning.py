"""What the child processes do: rank the pool with a fresh model, and assess the model and the labels."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from deeplo.compare.curve import extrapolated
from deeplo.core.examples import MAIN, Example, Label, Prediction
from deeplo.core.labels.base import LabelType
from deeplo.core.labels.layers import Layers
from deeplo.core.learner import Data, Learner, Offers, Target, seeded
from deeplo.core.records import Records
from deeplo.core.task import Task
from deeplo.labelling.live.tallies import wilson
from deeplo.labelling.review import suspects
from deeplo.runner.fitting import fit, out_of_fold
from deeplo.runner.job import Components
from deeplo.stats.bootstrap import group_weights
from deeplo.strategies.active.centres import first_order
from deeplo.strategies.active.queries import Query, QueryName
from deeplo.strategies.active.questions import Question

FEWEST_TO_SCORE = 20
MORE_LABELS = 100

_QUEUE = 100  # examples that a refit ranks, to last until the next
_CLUSTERS = 12  # whose centres are asked for before there is a model
_DOUBTFUL = 0.4  # the chance that a guess is wrong
_SUSPECT = 0.5  # the chance that a given label is wrong
_FOLDS = 5
_SHARES = (0.25, 0.5)  # of the labels, for the learning curve
_MOST_SUSPECTS = 200


class Guess(NamedTuple):
    """A model's label, and for each of its parts whether that is doubtful, also `by_layer` if it has layers.

    A suspect may have a `reason`.
    """

    label: Label
    doubtful: Sequence[bool]
    by_layer: Mapping[str, Sequence[bool]]
    reason: str = ""


class Ranking(NamedTuple):
    """Guesses by key, the most useful example first, from a model that had `size` examples and knew of `renames`.

    Before there is a model, there are only the keys of `centres`.
    """

    guesses: Mapping[str, Guess]
    size: int
    renames: int
    centres: Sequence[str] = ()


class Assessment(NamedTuple):
    """`suspects` has the model's guess for each label that looks wrong, the most suspect first."""

    suspects: Mapping[str, Guess]
    score: Mapping[str, Any] | None
    renames: int


@dataclass(frozen=True)
class Snapshot:
    """The labels at one moment, in the order of labelling, with what it takes to learn from them. Ids are keys."""

    config: Mapping[str, Any]
    task: Task
    seed: int
    labelled: Sequence[Example]
    candidates: Sequence[Question]
    renames: int

    def rank(self, query: QueryName, send: object) -> Ranking:
        learner, resources, settings = self._setup()
        model = fit(self.task, learner, self.labelled, resources, **settings).model
        size = _QUEUE * sum(each.cost for each in self.candidates) // len(self.candidates)
        rng = seeded(self.seed, f"rank {len(self.labelled)}")
        order = Query(query, self.task.label_type).order(self.candidates, model, self.labelled, size, rng)
        chosen = [self.candidates[number].examples[0] for number in order[:_QUEUE]]
        guesses = {each.id: self._guess(each, guess) for each, guess in zip(chosen, model.predict(chosen), strict=True)}
        return Ranking(guesses, len(self.labelled), self.renames)

    def assess(self, sample: Mapping[str, float], send: object) -> Assessment:
        """Predict each example out of fold. `sample` has the weight of each one that was drawn at random."""
        learner, resources, settings = self._setup()

        def predict(share: float) -> list[Prediction]:
            return out_of_fold(self.task, learner, self.labelled, resources, folds=_FOLDS, share=share, **settings)

        predictions, score, matches = predict(1), None, self.task.label_type.matches
        if len(sample) >= FEWEST_TO_SCORE:
            score = self._score([*map(predict, _SHARES), predictions], sample)
        found: dict[str, Guess] = {}
        for example, prediction, suspicion, reason in suspects(self.task, self.labelled, predictions):
            is_suspect = reason or not all(matches(prediction.label, example.label))
            # Correcting the sample where the model objects, and nowhere else, would flatter the model's score.
            if is_suspect and example.id not in sample and len(found) < _MOST_SUSPECTS:
                doubtful = [value > _SUSPECT for value in suspicion]
                found[example.id] = Guess(self._guess(example, prediction).label, doubtful, {}, reason)
        return Assessment(found, score, self.renames)

    def _score(self, by_share: Sequence[Sequence[Prediction]], sample: Mapping[str, float]) -> dict[str, Any] | None:
        """Score the sample alone, and extend the learning curve as a power law.

        The interval is a percentile bootstrap's. That has no width when all is right, so it is widened to Wilson's.
        """
        task = self.task
        places = [place for place, example in enumerate(self.labelled) if example.id in sample]
        gold = [self.labelled[place] for place in places]
        weights = np.array([sample[example.id] for example in gold], float)
        records = [Records(task.records(gold, [each[place] for place in places])) for each in by_share]
        scores = [score for each in records if (score := task.primary_score(each, weights)) is not None]
        if len(scores) < len(records):
            return None
        resampled = group_weights([example.id for example in gold]) * weights
        replicates = [score for each in resampled if (score := task.primary_score(records[-1], each)) is not None]
        low, high = np.percentile(replicates, [2.5, 97.5])
        least = wilson(scores[-1], sum(len(task.label_type.to_rows(example.label)) for example in gold))
        low, high = min(low, least["low"]), max(high, least["high"])
        count, ideal = len(self.labelled), task.score_range[task.higher_is_better]
        sizes = [share * count * (_FOLDS - 1) / _FOLDS for share in (*_SHARES, 1)]
        errors, sign = [abs(ideal - score) for score in scores], 1 if task.higher_is_better else -1
        ahead = [(size, ideal - sign * extrapolated(sizes, errors, size)) for size in (count, count + MORE_LABELS)]
        measured = {"metric": task.primary, "value": scores[-1], "low": float(low), "high": float(high)}
        return measured | {"size": len(gold), "curve": list(zip(sizes, scores, strict=True)), "forecast": ahead}

    def _guess(self, example: Example, prediction: Prediction) -> Guess:
        label = self.task.example(example.id, example.input, prediction.label).label  # with its spans well formed
        label_type = self.task.label_type
        types = label_type.types if isinstance(label_type, Layers) else {}
        by_layer = {name: _doubts(types[name], layer) for name, layer in prediction.layers.items()}
        return Guess(label, _doubts(label_type, prediction), by_layer)

    def _setup(self) -> tuple[Learner, Mapping[str, Any], dict[str, Any]]:
        """Return the learner, its resources, and the other arguments of `fit`."""
        components = Components.of(self.config)
        dataset, offers = components.dataset, components.check()
        assert isinstance(offers, Offers)
        data = Data({MAIN: Target(self.task, self.labelled)}, [each.examples[0] for each in self.candidates])
        for resource in dataset.given():
            data = resource.load_for(dataset, self.task, offers, bool(components.embeddings)).add_to(data, frozenset())
        auxiliary = {name: target for name, target in data.targets.items() if name != MAIN}
        settings = {"pool": data.pool, "vectors": components.embeddings, "auxiliary": auxiliary, "seed": self.seed}
        return components.learner, data.resources, settings


def first_ranking(candidates: Sequence[Question], seed: int, send: object) -> Ranking:
    """Before there is a model, put the centre of each cluster of texts first, to meet the various labels early."""
    size = _CLUSTERS * sum(each.cost for each in candidates) // len(candidates)
    order = first_order(candidates, None, size, seeded(seed, "first"))
    return Ranking({}, 0, 0, [candidates[number].examples[0].id for number in order[:_CLUSTERS]])


def _doubts(label_type: LabelType, prediction: Prediction) -> list[bool]:
    return (label_type.uncertainty(prediction) > _DOUBTFUL).tolist()
