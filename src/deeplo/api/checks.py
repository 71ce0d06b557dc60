"""The contract that every model and strategy must keep, as a test."""

import copy
import inspect
import random
import shutil
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from deeplo.core.errors import require
from deeplo.core.examples import MAIN, Corpus, Example, Prediction, as_string
from deeplo.core.learner import Context, Data, Fit, Learner, Offers, Refusal, Target, check_granting
from deeplo.core.model import Model
from deeplo.core.needs import AUXILIARY, NOISY, RELATED, TARGET_TEXT, VECTORS
from deeplo.core.records import Records
from deeplo.core.task import Task
from deeplo.core.vectors.table import Vectors
from deeplo.corpora.generated.long_memory import AdditionSequences, CopyingSequences
from deeplo.corpora.generated.toy import Toy
from deeplo.datasets.dataset import SPLITS
from deeplo.datasets.splits import SimulatedAnnotator
from deeplo.models.saving import load_model, save_model
from deeplo.tasks import task_named

_TOLERANCE = 1e-4
_STRANGE_TEXT = "Þe ſo 007 =1+1 தமிழ் 漢字 #"
_PICKLE_SUFFIXES = (".pkl", ".pickle", ".pt", ".pth", ".ckpt", ".joblib")
_TESTS_OF_MEMORY = {
    "addition": AdditionSequences(sequences=40, steps=4),
    "copying": CopyingSequences(sequences=40, lag=2, symbols=3),
}


class _Generated(Toy):
    """This adds short sequences to the toy language, for the tasks that are not about language."""

    def tasks(self) -> Sequence[str]:
        return (*super().tasks(), *_TESTS_OF_MEMORY)

    def built_in(self, task: Task) -> Mapping[str, Corpus]:
        return _TESTS_OF_MEMORY[task.name].built_in(task) if task.name in _TESTS_OF_MEMORY else super().built_in(task)


def check_learner(learner: Learner, task: str | Task, resources: Mapping[str, Any] | None = None) -> None:
    """Fit a learner a few times on a little generated data, and raise AssertionError if it breaks the contract.

    One seed must give one model, whatever the global random state; fitting must leave its inputs unchanged; a
    prediction must be well formed, and not depend on its batch; and a saved model, moved and loaded, must predict
    the same. The data has a pool, an annotator, noisy labels, any `resources`, and if the learner needs them vectors,
    target text, related data and a second target. In translation it has images. As in a run, there are examples to
    stop on only if the learner offers `stops_early`.
    """
    _expect(hasattr(learner, "check"), f"{learner!r} is no learner; deeplo.build_learner makes one from its keys")
    task = task_named(task) if isinstance(task, str) else task
    data, test = _data_for(learner, task, resources or {})
    offers = learner.check(task, data.have())
    if isinstance(offers, Refusal):
        raise AssertionError(f"the learner refuses task {task.name}: it {offers.reason}")
    _expect(isinstance(offers, Offers), "check must return Offers or a Refusal")
    if not offers.stops_early:
        data = replace(data, targets={**data.targets, MAIN: replace(data.main, stop=())})
    inputs = [example.unlabelled() for example in test]
    if task.kind != "regression":  # whose models read only numbers
        inputs.append(task.example("strange", _STRANGE_TEXT))

    with tempfile.TemporaryDirectory() as scratch:

        def fit(start: Fit | None = None) -> Fit:
            given = copy.deepcopy(data)
            fitted = learner.fit(given, Context(seed=0, cache=Path(scratch) / "cache"), start)
            _expect(_examples_of(given) == _examples_of(data), "fit changed the examples that it was given")
            return fitted

        first = fit()
        _check_signature(first.model)
        predictions = list(first.model.predict(inputs))
        _check_well_formed(task, offers, inputs, predictions, test)
        random.random(), np.random.random()  # moves the global state, even if the learner puts it back
        _expect_same(predictions, list(fit().model.predict(inputs)), "two fits with one seed differ")
        once = list(first.model.predict(iter(inputs), MAIN))
        _expect_same(predictions, once, "predict read its examples twice; begin it with examples = list(examples)")
        singly = [prediction for example in inputs for prediction in first.model.predict([example])]
        _expect_same(predictions, singly, "a prediction depends on the other examples in its batch")
        _expect(not list(first.model.predict([])), "predict gave something for no examples")
        if offers.continues:
            continued = list(fit(first).model.predict(inputs))
            _expect_same(predictions, list(first.model.predict(inputs)), "continuing changed the model it began from")
            _expect_same(
                continued, list(fit(first).model.predict(inputs)), "continuing changed the state it began from"
            )
        moved = _save_and_move(first.model, Path(scratch))
        _expect_same(predictions, list(load_model(moved).predict(inputs)), "the loaded model differs")


def _examples_of(data: Data) -> object:
    return {name: (target.train, target.stop) for name, target in data.targets.items()}, data.pool


def _data_for(learner: Learner, task: Task, resources: Mapping[str, Any]) -> tuple[Data, Sequence[Example]]:
    """Generate the data that the learner needs, as far as that is possible, and examples to test on."""
    toy = _Generated(sentences=32)
    message = f"check_learner has no data for task={task.name}. Choose from: {', '.join(toy.tasks())}."
    require(task.name in toy.tasks(), message, key="task")
    corpora = toy.load(task)
    train, dev, test = (corpora[split].examples for split in SPLITS)
    labelled, rest = train[: len(train) // 2], train[len(train) // 2 :]
    data = Data(
        {MAIN: Target(task, labelled, dev)},
        [example.unlabelled() for example in rest],
        {NOISY: toy.built_in_noisy(task).examples, **resources},
        annotator=SimulatedAnnotator(rest),
    )
    _, needs = check_granting(learner, task, data.have())
    if VECTORS in needs:
        data = replace(data, vectors=_random_vectors(train))
    if TARGET_TEXT in needs:
        data = replace(data, resources={**data.resources, TARGET_TEXT: [as_string(example.label) for example in rest]})
    if RELATED in needs:
        data = replace(data, resources={**data.resources, RELATED: {"first": rest[::2], "second": rest[1::2]}})
    if AUXILIARY in needs:
        second = Target(task, [replace(example, labels={AUXILIARY: example.label}) for example in rest])
        data = replace(data, targets={**data.targets, AUXILIARY: second})
    return data, test


def _check_signature(model: Model) -> None:
    try:
        for arguments in ([()], [(), MAIN]):
            inspect.signature(model.predict).bind(*arguments)
    except TypeError:
        raise AssertionError(f'the model needs the method predict(self, examples, target="{MAIN}")') from None


def _check_well_formed(
    task: Task, offers: Offers, inputs: Sequence[Example], predictions: Sequence[Prediction], gold: Sequence[Example]
) -> None:
    _expect(len(predictions) == len(inputs), "predict must give one prediction for each example")
    for example, prediction in zip(inputs, predictions, strict=True):
        positions = (len(example.input),) if task.kind in ("tagging", "glossing", "treebank") else ()
        is_set = task.kind == "multilabel"
        for own in prediction.layers.values() or [prediction]:
            is_shaped = isinstance(own.label, tuple) if is_set else np.shape(own.label) == positions
            _expect(is_shaped, "a label is a tag for each word in tagging, a tuple in multilabel, else a string")
            _expect(0 <= own.confidence <= 1, "a confidence is not a probability")
            if offers.probabilities:
                table = np.asarray(own.probabilities)
                _expect(table.shape == (*positions, len(own.classes)), "probabilities need a column for each class")
                _expect(is_set or np.allclose(table.sum(-1), 1, atol=_TOLERANCE), "probabilities do not sum to 1")
    scores = task.score(Records(task.records(gold, predictions[: len(gold)])))
    _expect(scores[task.primary] is not None, "the predictions cannot be scored")


def _save_and_move(model: Model, scratch: Path) -> Path:
    save_model(model, scratch / "saved")
    moved = (scratch / "saved").rename(scratch / "moved")
    shutil.rmtree(scratch / "cache", ignore_errors=True)
    for path in filter(Path.is_file, moved.rglob("*")):
        _expect(path.suffix not in _PICKLE_SUFFIXES, f"{path.name} is a pickle; use JSON or safetensors")
        _expect(bytes(scratch) not in path.read_bytes(), f"{path.name} holds an absolute path")
    return moved


def _random_vectors(examples: Sequence[Example]) -> Vectors:
    texts = (example.input for example in examples)
    words = sorted({word for text in texts for word in (text.split() if isinstance(text, str) else text)})
    return Vectors(words, np.random.default_rng(0).normal(size=(len(words), 8)).astype(np.float32))


def _expect_same(expected: Sequence[Prediction], found: Sequence[Prediction], problem: str) -> None:
    _expect([prediction.label for prediction in expected] == [prediction.label for prediction in found], problem)
    confidences = [[prediction.confidence for prediction in side] for side in (expected, found)]
    _expect(np.allclose(confidences[0], confidences[1], rtol=1e-3, atol=1e-12), problem)


def _expect(condition: object, problem: str) -> None:
    if not condition:
        raise AssertionError(problem)
