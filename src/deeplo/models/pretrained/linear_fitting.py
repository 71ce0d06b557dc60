"""Fitting the linear head of a frozen encoder."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from deeplo.core.examples import Example, parts
from deeplo.core.learner import Context, Data
from deeplo.core.needs import RELATED
from deeplo.core.sampling import take_budget
from deeplo.encoders.frozen import FrozenEncoder
from deeplo.models.pretrained.linear_head import LinearHead
from deeplo.models.pretrained.softmax_regression import Array, Scaling, Weights, fit_softmax
from deeplo.models.pretrained.source_prior import SourceModels
from deeplo.models.pretrained.surface import WordFeatures, summed, surface_of

_CENTRING_SIZES = {"tokens": 1000, "examples": 200}
_TRUST_FOR_SPANS = 10  # the factor on the penalty, where the sources' shares add up to 1


def fit_head(
    data: Data, encoder: FrozenEncoder, penalty: float, surface_weight: float, borrows: bool, context: Context
) -> LinearHead:
    """Minimise -Σ log softmax(z W + `surface_weight` √width s V + b)[y] + penalty (‖W - W₀‖² + ‖V‖²) / 2.

    z is the encoder's vector, centred and scaled to a length of about √width, and s the surface features. W₀ is 0, or
    if the head `borrows` the weights that the related sources suggest (Chelba and Acero 2004). For spans the sources
    also suggest V₀, and the penalty grows with the share that they earn, since a few sentences hold few entities.
    """
    task, train = data.main.task, data.main.train
    reads_spelling = task.has_spans and bool(train and surface_weight)
    sources = SourceModels.of(data.resources[RELATED], encoder, penalty, reads_spelling, context) if borrows else None
    if sources and not train:
        return _from_sources_alone(sources, data, encoder)
    vectors = _vectors(train, encoder)
    scaling = Scaling.of(vectors)
    vectors = scaling.apply(vectors)
    labels = [part for example in train for part in parts(example.label)]
    names = set(labels)
    if sources and task.kind == "tagging" and not task.has_spans and names <= set(sources.classes):
        names = set(sources.classes)  # they share a tag set, of which a few sentences show only a part
    classes = {label: number for number, label in enumerate(sorted(names))}
    answers = np.array([classes[label] for label in labels])
    surface = surface_of(train if surface_weight else (), per_token=task.kind == "tagging")
    scale = surface_weight * encoder.width**0.5

    def fitted(offset: Array, penalty: float) -> Weights:
        found = fit_softmax(vectors, surface.matrix(train) * scale, answers, offset, penalty)
        return found._replace(sparse=found.sparse * scale)

    if sources is None:
        weights = fitted(np.zeros((len(answers), len(classes)), np.float32), penalty)
        return LinearHead(encoder, surface, tuple(classes), scaling.absorbed(weights), task.has_spans)
    spellings = sources.surface.matrix(train) if reads_spelling else sparse.csr_array((len(answers), 0), dtype="f")
    prior, share, listing = sources.prior(vectors, spellings, answers, list(classes))
    context.emit(listing)
    trust = 1 + (_TRUST_FOR_SPANS - 1) * min(share, 1) * task.has_spans
    found = fitted(prior.logits(vectors, spellings), penalty * trust)
    weights = Weights(found.dense + prior.dense, found.sparse, found.bias + prior.bias)
    if isinstance(surface, WordFeatures) and prior.sparse.any():
        surface, both = summed((surface, found.sparse), (sources.surface, prior.sparse))
        weights = weights._replace(sparse=both)
    return LinearHead(encoder, surface, tuple(classes), scaling.absorbed(weights), task.has_spans)


def _from_sources_alone(sources: SourceModels, data: Data, encoder: FrozenEncoder) -> LinearHead:
    """Give each collection an equal say. Unlabelled text, if there is any, shows how to centre the user's vectors."""
    task = data.main.task
    sample = take_budget(data.pool, task, _CENTRING_SIZES[task.unit], None)[0]
    scaling = Scaling.of(_vectors(sample, encoder)) if len(sample) > 1 else sources.scaling
    surface = surface_of((), per_token=task.kind == "tagging")
    dense, bias = sources.together()
    weights = Weights(dense, np.zeros((0, len(sources.classes)), np.float32), bias)
    return LinearHead(encoder, surface, sources.classes, scaling.absorbed(weights), task.has_spans)


def _vectors(examples: Sequence[Example], encoder: FrozenEncoder) -> Array:
    return np.concatenate(encoder([example.input for example in examples]))
