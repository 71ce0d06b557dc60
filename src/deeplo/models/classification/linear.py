"""Logistic regression, for every model that turns a text into a fixed vector."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, ClassVar, Literal, Self

import numpy as np
from numpy.typing import NDArray

from deeplo.core.errors import require, require_at_least
from deeplo.core.events import Point, Progress
from deeplo.core.examples import Example, Prediction
from deeplo.core.learner import Context, Target
from deeplo.core.sampling import assign_folds
from deeplo.core.system.files import read_json, write_json
from deeplo.models.classification.ngrams import texts_of

Features = Any
"""[texts, features]: an array, or a SciPy CSR array."""

Solution = tuple[Features, NDArray[np.float32]]
"""The weights and the bias of a fitted classifier."""

STRENGTHS = (10.0, 3.0, 1.0, 0.3, 0.1, 0.03, 0.01, 0.003, 0.001)
_FOLDS = 5
_ENOUGH_HELD_OUT = 2000
_MOST_WORK_FOR_NEWTON = 20_000_000  # a sparse matrix's stored values, times classes
_MOST_TEXTS_FOR_NEWTON = 20_000  # its steps grow in number with the texts
_TEXTS_TO_CONVERGE = 160_000
_FEWEST_EPOCHS = 3
_MOST_EPOCHS = 15
_TEXTS_AT_A_TIME = 2048
MOST_DENSE_CLASSES = 250
_MOST_DENSE_WEIGHTS = 5_000_000
_SPARSE_WEIGHTS = "weights.npz"


@dataclass(frozen=True, eq=False)
class LinearClassifier:
    """p(k | x) = softmax(x W + b)[k], with `weights` [features, classes], dense or sparse, and `bias` [classes]."""

    classes: tuple[str, ...]
    weights: Features
    bias: NDArray[np.float32]

    def probabilities(self, features: Features) -> NDArray[np.float64]:
        scores = features @ self.weights
        odds = (scores if isinstance(scores, np.ndarray) else scores.toarray()).astype(np.float64)
        odds += self.bias
        odds -= odds.max(axis=1, keepdims=True)
        np.exp(odds, out=odds)
        odds /= odds.sum(axis=1, keepdims=True)
        return odds

    def predict(self, examples: Iterable[Example], features: Callable[[list[str]], Features]) -> Iterator[Prediction]:
        remaining = iter(examples)
        while texts := texts_of(islice(remaining, _TEXTS_AT_A_TIME)):
            for row in self.probabilities(features(texts)):
                yield Prediction(self.classes[row.argmax()], float(row.max()), self.classes, row)

    def save(self, folder: Path) -> None:
        write_json(folder / "classes.json", self.classes)
        np.save(folder / "bias.npy", self.bias, allow_pickle=False)
        if isinstance(self.weights, np.ndarray):
            np.save(folder / "weights.npy", self.weights, allow_pickle=False)
        else:
            from scipy import sparse

            sparse.save_npz(folder / _SPARSE_WEIGHTS, self.weights)

    @classmethod
    def load(cls, folder: Path) -> Self:
        if (folder / _SPARSE_WEIGHTS).exists():
            from scipy import sparse

            (weights := sparse.load_npz(folder / _SPARSE_WEIGHTS)).check_format()
        else:
            weights = np.load(folder / "weights.npy", allow_pickle=False)
        return cls(tuple(read_json(folder / "classes.json")), weights, np.load(folder / "bias.npy", allow_pickle=False))


def _needs_sparse_weights(features: int, classes: int) -> bool:
    return classes > MOST_DENSE_CLASSES and features * classes > _MOST_DENSE_WEIGHTS


@dataclass(frozen=True, kw_only=True)
class LinearLearner:
    """Minimises -Σ log p(y | x) + regularization · ‖W‖² / 2. With `cv`, folds of the training set choose the strength.

    It is solved by Newton's method, or for large sparse features by `max_epochs` passes of AdaGrad. By default, a
    larger set gets fewer passes. With hundreds of classes, a sparse feature has weights for only some of them.
    """

    libraries: ClassVar[tuple[str, ...]] = ("scipy.sparse", "sklearn.linear_model")

    regularization: float | Literal["cv"] = "cv"
    balanced: bool = False
    max_epochs: int | None = None

    def __post_init__(self) -> None:
        strength = self.regularization
        require(
            strength == "cv" or strength > 0,
            f"regularization must be above 0, or cv, not {strength}.",
            key="regularization",
        )
        require_at_least(1, max_epochs=self.max_epochs)

    def classifier(self, features: Features, target: Target, context: Context) -> LinearClassifier:
        """Fit on `features`, which has a row for each of the target's training examples."""
        labels = [str(example.label) for example in target.train]
        if self.regularization != "cv":
            return self._fit(features, labels, self.regularization, context)
        strength = self._cross_validated(features, labels, target, context)
        return self._fit(features, labels, strength, context)

    def _cross_validated(self, features: Features, labels: Sequence[str], target: Target, context: Context) -> float:
        """Choose the penalty by weakening it until the held-out loss rises. A large set uses only some folds."""
        fold_of = np.array(assign_folds(target.train, target.task, _FOLDS, context.rng("regularization")))
        folds = range(min(_FOLDS, -(-_ENOUGH_HELD_OUT * _FOLDS // len(labels))))
        splits = [(np.flatnonzero(fold_of != n).tolist(), np.flatnonzero(fold_of == n).tolist()) for n in folds]
        chosen, least = STRENGTHS[len(STRENGTHS) // 2], np.inf
        for step, strength in enumerate(STRENGTHS, 1):
            losses = []
            for kept, held in splits:
                if kept and held:
                    fitted = self._fit(features[kept], [labels[row] for row in kept], strength, context)
                    losses += _losses(fitted, features[held], [labels[row] for row in held])
            if not losses:
                break
            loss = float(np.mean(losses))
            context.emit(Point("regularization", step, {"strength": strength, "held_out_loss": loss}))
            context.emit(Progress("strength", step, len(STRENGTHS)))
            if loss >= least:
                break
            chosen, least = strength, loss
        return chosen

    def _fit(self, features: Features, labels: Sequence[str], strength: float, context: Context) -> LinearClassifier:
        classes = tuple(sorted(set(labels)))
        numbers = {label: number for number, label in enumerate(classes)}
        answers = np.array([numbers[label] for label in labels])
        if len(classes) == 1 or not features.shape[1]:
            shares = np.ones(len(classes)) if self.balanced else np.bincount(answers)
            return LinearClassifier(
                classes, np.zeros((features.shape[1], len(classes)), np.float32), np.log(shares, dtype=np.float32)
            )
        is_small = features.size * len(classes) <= _MOST_WORK_FOR_NEWTON and len(labels) <= _MOST_TEXTS_FOR_NEWTON
        if isinstance(features, np.ndarray) or (
            is_small and not _needs_sparse_weights(features.shape[1], len(classes))
        ):
            return LinearClassifier(classes, *self._by_newton(features, answers, strength))
        return LinearClassifier(classes, *self._by_adagrad(features, answers, strength, context))

    def _by_adagrad(self, features: Features, answers: NDArray[np.intp], strength: float, context: Context) -> Solution:
        from deeplo.models.classification.seen_pairs import fit_on_seen_pairs
        from deeplo.models.classification.sparse_softmax import fit_by_adagrad

        sizes = np.bincount(answers)
        costs = sizes.mean() / sizes if self.balanced else np.ones(len(sizes))
        epochs = self.max_epochs or min(max(_TEXTS_TO_CONVERGE // len(answers), _FEWEST_EPOCHS), _MOST_EPOCHS)
        rng = np.random.default_rng(context.rng("solver").getrandbits(32))

        def show(epoch: int) -> None:
            context.emit(Progress("epoch", epoch, epochs))

        solve = fit_on_seen_pairs if _needs_sparse_weights(features.shape[1], len(sizes)) else fit_by_adagrad
        return solve(features, answers, costs.astype(np.float32), strength, epochs, rng, show)

    def _by_newton(self, features: Features, answers: NDArray[np.intp], strength: float) -> Solution:
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.linear_model import LogisticRegression

        is_binary = answers.max() == 1
        regression = LogisticRegression(
            # For two classes it fits one vector, w_1 - w_0, whose square is twice that of W.
            **sklearn_penalty(strength / 2 if is_binary else strength),
            class_weight="balanced" if self.balanced else None,
            solver="newton-cg",
        )
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)
            warnings.filterwarnings("ignore", "The number of unique classes|.*[Ll]ine [Ss]earch")
            regression.fit(features, answers)
        weights, bias = regression.coef_.T, regression.intercept_
        if is_binary:
            weights, bias = weights * [-0.5, 0.5], bias * [-0.5, 0.5]
        return np.ascontiguousarray(weights, np.float32), bias.astype(np.float32)


def _losses(classifier: LinearClassifier, features: Features, labels: Sequence[str]) -> list[float]:
    """-log p(y | x), for the texts whose label the classifier knows."""
    columns = {label: column for column, label in enumerate(classifier.classes)}
    rows = zip(classifier.probabilities(features), labels, strict=True)
    return [-np.log(max(row[columns[label]], 1e-30)) for row, label in rows if label in columns]


def sklearn_penalty(strength: float) -> dict[str, float]:
    """Return the penalty as an argument of `LogisticRegression`. scikit-learn 1.10 replaced `C` by `alpha`."""
    from sklearn.linear_model import LogisticRegression

    return {"alpha": strength} if "alpha" in LogisticRegression().get_params() else {"C": 1 / strength}
