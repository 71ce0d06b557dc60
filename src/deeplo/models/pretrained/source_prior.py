"""What related languages or domains say about the weights of a linear head."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import safetensors.numpy
from filelock import FileLock
from numpy.typing import NDArray
from scipy import optimize, sparse, special

from deeplo.core.countdown import one_off
from deeplo.core.events import Listing, Progress
from deeplo.core.examples import Example, parts
from deeplo.core.learner import Context
from deeplo.core.system.files import hash_of, replacing
from deeplo.encoders.frozen import FrozenEncoder
from deeplo.models.pretrained.softmax_regression import Array, Scaling, fit_softmax

TOGETHER = "all together"
_FORMAT = 1  # raise it when the same sources would give other models
_POOLED_PENALTY_FACTOR = 10.0
_SOURCE_PENALTY_FACTOR = 3.0
_SHARE_PENALTY = 10.0


@dataclass(frozen=True, eq=False)
class SourceModels:
    """A classifier of each source and, first of all, one of them all: `weights` [S, width, K] and `biases` [S, K].

    Each source's vectors are centred and scaled by themselves, which removes much of what tells languages apart
    (Libovický et al. 2020). `scaling` is the mean of those scalings.
    """

    names: tuple[str, ...]
    classes: tuple[str, ...]
    weights: Array
    biases: Array
    scaling: Scaling

    @classmethod
    def of(
        cls, sources: Mapping[str, Sequence[Example]], encoder: FrozenEncoder, penalty: float, context: Context
    ) -> Self:
        """Fit them once, and keep them in the cache for all folds and runs."""
        content = [[(example.input, example.label) for example in source] for source in sources.values()]
        classes = tuple(sorted({part for source in content for _, label in source for part in parts(label)}))
        path = context.cache / "sources" / f"{hash_of([_FORMAT, encoder.identity, penalty, content])[:32]}.safetensors"
        if not path.exists():
            encoder.prepare(text for source in content for text, _ in source)
            path.parent.mkdir(parents=True, exist_ok=True)
            with one_off(context.emit), FileLock(path.with_suffix(".lock")):
                if not path.exists():
                    arrays = _fitted(list(sources.values()), classes, encoder, penalty, context)
                    with replacing(path) as scratch:
                        scratch.write_bytes(safetensors.numpy.save(arrays))
        arrays = safetensors.numpy.load(path.read_bytes())
        names = (TOGETHER, *sources) if len(sources) > 1 else tuple(sources)
        return cls(names, classes, arrays["weights"], arrays["biases"], Scaling(arrays["mean"], arrays["deviation"][0]))

    def prior(self, vectors: Array, answers: NDArray[np.intp], classes: Sequence[str]) -> tuple[Array, Listing]:
        """Return Σ_s a_s W_s, [width, classes], and a table of the shares a, which are fitted on the user's labels.

        A class that no source has gets zeros, and a class that the user lacks is dropped.
        """
        matching = np.equal.outer(np.array(self.classes), np.array(classes)).astype(np.float32)
        weights = self.weights @ matching
        logits = vectors @ weights
        shares = fit_shares(logits, answers)
        alone = np.where(matching.any(0), logits + (self.biases @ matching)[:, None], -np.inf).argmax(2) == answers
        rows = sorted(
            zip(self.names, alone.mean(1).tolist(), shares.tolist(), strict=True), key=lambda r: (-r[2], -r[1])
        )
        caption = "Each source's own model on your labels, and its weight in yours. A weight of 0 did not help."
        listing = Listing("Sources", ("source", "accuracy", "weight"), rows, caption)
        return np.tensordot(shares, weights, 1).astype(np.float32), listing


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


def _fitted(
    sources: Sequence[Sequence[Example]],
    classes: Sequence[str],
    encoder: FrozenEncoder,
    penalty: float,
    context: Context,
) -> dict[str, Array]:
    numbers = {label: number for number, label in enumerate(classes)}
    scalings, problems = [], []
    for source in sources:
        vectors = np.concatenate(encoder([example.input for example in source]))
        scalings.append(Scaling.of(vectors))
        answers = np.array([numbers[part] for example in source for part in parts(example.label)])
        problems.append((scalings[-1].apply(vectors), answers, penalty * _SOURCE_PENALTY_FACTOR))
    if len(sources) > 1:
        vectors, answers = (np.concatenate([problem[part] for problem in problems]) for part in (0, 1))
        problems.insert(0, (vectors, answers, penalty * _POOLED_PENALTY_FACTOR))
    models = []
    for vectors, answers, strength in problems:
        context.emit(Progress("learning the sources", len(models), len(problems)))
        nothing = sparse.csr_array((len(answers), 0), dtype=np.float32)
        models.append(
            fit_softmax(vectors, nothing, answers, np.zeros((len(answers), len(classes)), np.float32), strength)
        )
    return {
        "weights": np.stack([model.dense for model in models]),
        "biases": np.stack([model.bias for model in models]),
        "mean": np.mean([each.mean for each in scalings], axis=0),
        "deviation": np.array([np.mean([each.deviation for each in scalings])], np.float32),
    }
