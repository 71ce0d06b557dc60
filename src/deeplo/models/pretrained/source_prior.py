"""What related languages or domains say about the weights of a linear head."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, sparse, special

from deeplo.core.events import Listing, Progress
from deeplo.core.examples import Example, parts
from deeplo.core.learner import Context
from deeplo.encoders.frozen import FrozenEncoder
from deeplo.models.pretrained.softmax_regression import Array, Scaling, Weights
from deeplo.models.pretrained.source_classifiers import spelling_classifier, vector_classifier
from deeplo.models.pretrained.surface import WordFeatures
from deeplo.resources.related import by_collection

TOGETHER = "all together"
SPELLING = "spellings in all"
_POOLED_PENALTY_FACTOR = 30.0
_SOURCE_PENALTY_FACTOR = 3.0
_SHARE_PENALTY = 10.0


class Prior(NamedTuple):
    """The sources' weights, summed by their shares. `weights.sparse` is for `SourceModels.surface`."""

    weights: Weights
    total_share: float
    listing: Listing


@dataclass(frozen=True, eq=False)
class SourceModels:
    """A classifier of each source and, before those, of each collection: `weights` [S, width, K] and `biases` [S, K].

    Each source's vectors are centred and scaled by themselves, which removes much of what tells languages apart
    (Libovický et al. 2020). `scaling` is the mean of those scalings. `wholes` are the rows that stand for whole
    collections. If `surface` has features, the last classifier reads those alone, by `spelling` [features, K].
    """

    names: tuple[str, ...]
    classes: tuple[str, ...]
    weights: Array
    biases: Array
    scaling: Scaling
    wholes: tuple[int, ...]
    surface: WordFeatures
    spelling: Array

    @classmethod
    def of(
        cls,
        sources: Mapping[str, Sequence[Example]],
        encoder: FrozenEncoder,
        penalty: float,
        reads_spelling: bool,
        context: Context,
    ) -> Self:
        examples = [example for source in sources.values() for example in source]
        classes = tuple(sorted({part for example in examples for part in parts(example.label)}))
        groups = [(name, [source], _SOURCE_PENALTY_FACTOR) for name, source in sources.items()]
        wholes = []
        for name, collection in (collections := by_collection(sources)).items():
            title = next(iter(collection))
            if len(collection) > 1:
                title = TOGETHER if len(collections) == 1 else f"all of {name or 'your files'}"
                groups.insert(0, (title, list(collection.values()), _POOLED_PENALTY_FACTOR))
            wholes.append(title)
        models = {}
        for done, (name, group, factor) in enumerate(groups):
            context.emit(Progress("learning the sources", done, len(groups)))
            models[name] = vector_classifier(group, classes, encoder, penalty * factor, context)
        features, spelling = list[str](), np.zeros((0, len(classes)), np.float32)
        if reads_spelling:
            features, found = spelling_classifier(examples, classes, context)
            spelling = found["weights"]
            models[SPELLING] = {"weights": np.zeros((encoder.width, len(classes)), np.float32), "bias": found["bias"]}
        weights, biases = (np.stack([model[part] for model in models.values()]) for part in ("weights", "bias"))
        mean, deviation = (np.mean([models[name][part] for name in wholes], axis=0) for part in ("mean", "deviation"))
        rows, scaling = tuple(map(list(models).index, wholes)), Scaling(mean, float(deviation[0]))
        return cls(tuple(models), classes, weights, biases, scaling, rows, WordFeatures(features), spelling)

    def together(self) -> tuple[Array, Array]:
        """Return the mean of the collections' weights [width, K] and biases [K], for a user who has no labels."""
        return self.weights[list(self.wholes)].mean(0), self.biases[list(self.wholes)].mean(0)

    def prior(
        self, vectors: Array, surface: sparse.csr_array, answers: NDArray[np.intp], classes: Sequence[str]
    ) -> Prior:
        """Return Σ_s a_s W_s and Σ_s a_s b_s, with shares a that are fitted on the user's labels.

        A class that no source has gets zeros, and a source's class that is not among `classes` is dropped.
        """
        matching = np.equal.outer(np.array(self.classes), np.array(classes)).astype(np.float32)
        weights, spelling, biases = self.weights @ matching, self.spelling @ matching, self.biases @ matching
        logits = vectors @ weights
        logits[-1] += surface @ spelling
        seen, among_seen = np.unique(answers, return_inverse=True)
        shares = fit_shares(logits[:, :, seen], among_seen).astype(np.float32)
        alone = np.where(matching.any(0), logits + biases[:, None], -np.inf).argmax(2) == answers
        rows = list(zip(self.names, alone.mean(1).tolist(), shares.tolist(), strict=True))
        rows.sort(key=lambda row: (row[2], row[1]), reverse=True)
        caption = "Each source's own model on your labels, and its weight in yours. A weight of 0 did not help."
        summed = Weights(np.tensordot(shares, weights, 1), shares[-1] * spelling, shares @ biases)
        return Prior(summed, float(shares.sum()), Listing("Sources", ("source", "accuracy", "weight"), rows, caption))


def fit_shares(logits: Array, answers: NDArray[np.intp]) -> NDArray[np.float64]:
    """Minimise -Σ_i log softmax(Σ_s a_s `logits`[s, i] + b)[y_i] + λ ‖a‖² / 2 over a ≥ 0 and b, and return a.

    This is stacking (Breiman 1996). It needs no folds, since no source's model has seen these labels.
    """
    count, length, classes = logits.shape
    flat, rows = logits.reshape(count, -1).astype(np.float64), np.arange(length)

    def loss_and_gradient(point: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        shares = point[:count]
        logs = special.log_softmax((shares @ flat).reshape(length, classes) + point[count:], axis=1)
        errors = np.exp(logs)
        errors[rows, answers] -= 1
        loss = -logs[rows, answers].sum() + _SHARE_PENALTY / 2 * shares @ shares
        return loss, np.concatenate([flat @ errors.ravel() + _SHARE_PENALTY * shares, errors.sum(0)])

    bounds = [(0, None)] * count + [(None, None)] * classes
    return optimize.minimize(loss_and_gradient, np.zeros(len(bounds)), jac=True, bounds=bounds).x[:count]
