"""What related languages or domains say about the weights of a linear head."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray
from scipy import optimize, sparse, special

from deeplo.core.countdown import one_off
from deeplo.core.events import Listing, Progress
from deeplo.core.examples import Example, parts
from deeplo.core.learner import Context
from deeplo.core.system.files import hash_of, replacing
from deeplo.encoders.frozen import FrozenEncoder
from deeplo.models.pretrained.softmax_regression import Array, Scaling, fit_softmax
from deeplo.resources.related import by_collection

Sources = Sequence[Sequence[Example]]

TOGETHER = "all together"
_FORMAT = 1  # raise it when the same sources would give other models
_POOLED_PENALTY_FACTOR = 30.0
_SOURCE_PENALTY_FACTOR = 3.0
_SHARE_PENALTY = 10.0


@dataclass(frozen=True, eq=False)
class SourceModels:
    """A classifier of each source and, before those, of each collection: `weights` [S, width, K] and `biases` [S, K].

    Each source's vectors are centred and scaled by themselves, which removes much of what tells languages apart
    (Libovický et al. 2020). `scaling` is the mean of those scalings. `wholes` are the rows that stand for whole
    collections.
    """

    names: tuple[str, ...]
    classes: tuple[str, ...]
    weights: Array
    biases: Array
    scaling: Scaling
    wholes: tuple[int, ...]

    @classmethod
    def of(
        cls, sources: Mapping[str, Sequence[Example]], encoder: FrozenEncoder, penalty: float, context: Context
    ) -> Self:
        """Fit each model once, and keep it in the cache for all folds and runs."""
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
        models = []
        for done, (_, group, factor) in enumerate(groups):
            context.emit(Progress("learning the sources", done, len(groups)))
            models.append(_cached(group, classes, encoder, penalty * factor, context))
        weights, biases = (np.stack([model[part] for model in models]) for part in ("weights", "bias"))
        names = tuple(name for name, _, _ in groups)
        rows = tuple(map(names.index, wholes))
        mean, deviation = (np.mean([models[row][part] for row in rows], axis=0) for part in ("mean", "deviation"))
        return cls(names, classes, weights, biases, Scaling(mean, float(deviation[0])), rows)

    def together(self) -> tuple[Array, Array]:
        """Return the mean of the collections' weights [width, K] and biases [K], for a user who has no labels."""
        return self.weights[list(self.wholes)].mean(0), self.biases[list(self.wholes)].mean(0)

    def prior(self, vectors: Array, answers: NDArray[np.intp], classes: Sequence[str]) -> tuple[Array, Array, Listing]:
        """Return Σ_s a_s W_s [width, classes], Σ_s a_s b_s, and a table of the shares a, fitted on the user's labels.

        A class that no source has gets zeros, and a source's class that is not among `classes` is dropped.
        """
        matching = np.equal.outer(np.array(self.classes), np.array(classes)).astype(np.float32)
        weights, biases = self.weights @ matching, self.biases @ matching
        logits = vectors @ weights
        seen, among_seen = np.unique(answers, return_inverse=True)
        shares = fit_shares(logits[:, :, seen], among_seen).astype(np.float32)
        alone = np.where(matching.any(0), logits + biases[:, None], -np.inf).argmax(2) == answers
        rows = list(zip(self.names, alone.mean(1).tolist(), shares.tolist(), strict=True))
        rows.sort(key=lambda row: (row[2], row[1]), reverse=True)
        caption = "Each source's own model on your labels, and its weight in yours. A weight of 0 did not help."
        listing = Listing("Sources", ("source", "accuracy", "weight"), rows, caption)
        return np.tensordot(shares, weights, 1), shares @ biases, listing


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


def _cached(
    sources: Sources, classes: Sequence[str], encoder: FrozenEncoder, penalty: float, context: Context
) -> dict[str, Array]:
    content = [[(example.input, example.label) for example in source] for source in sources]
    name = hash_of([_FORMAT, encoder.identity, penalty, classes, content])[:32]
    if not (path := context.cache / "sources" / f"{name}.safetensors").exists():
        encoder.prepare(text for source in content for text, _ in source)
        with one_off(context.emit), replacing(path) as scratch:
            scratch.write_bytes(safetensors.numpy.save(_fitted(sources, classes, encoder, penalty)))
    return safetensors.numpy.load(path.read_bytes())


def _fitted(sources: Sources, classes: Sequence[str], encoder: FrozenEncoder, penalty: float) -> dict[str, Array]:
    raw = [np.concatenate(encoder([example.input for example in source])) for source in sources]
    scalings = list(map(Scaling.of, raw))
    vectors = np.concatenate([scaling.apply(each) for scaling, each in zip(scalings, raw, strict=True)])
    numbers = {label: number for number, label in enumerate(classes)}
    answers = np.array([numbers[part] for source in sources for example in source for part in parts(example.label)])
    no_surface = sparse.csr_array((len(answers), 0), dtype=np.float32)
    model = fit_softmax(vectors, no_surface, answers, np.zeros((len(answers), len(classes)), np.float32), penalty)
    return {
        "weights": np.ascontiguousarray(model.dense),
        "bias": model.bias,
        "mean": np.mean([each.mean for each in scalings], axis=0),
        "deviation": np.array([np.mean([each.deviation for each in scalings])], np.float32),
    }
