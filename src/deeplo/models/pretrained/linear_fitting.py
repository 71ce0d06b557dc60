"""Fitting the linear head of a frozen encoder."""

from collections.abc import Sequence

import numpy as np

from deeplo.core.examples import Example, parts
from deeplo.core.learner import Context, Data
from deeplo.core.needs import RELATED
from deeplo.core.sampling import take_budget
from deeplo.encoders.frozen import FrozenEncoder
from deeplo.models.pretrained.linear_head import LinearHead
from deeplo.models.pretrained.softmax_regression import Array, Scaling, Weights, fit_softmax
from deeplo.models.pretrained.source_prior import SourceModels
from deeplo.models.pretrained.surface import surface_of

_CENTRING_SIZES = {"tokens": 1000, "examples": 200}


def fit_head(
    data: Data, encoder: FrozenEncoder, penalty: float, surface_weight: float, borrows: bool, context: Context
) -> LinearHead:
    """Minimise -Σ log softmax(z W + `surface_weight` √width s V + b)[y] + penalty (‖W - W₀‖² + ‖V‖²) / 2.

    z is the encoder's vector, centred and scaled to a length of about √width, and s the surface features. W₀ is 0, or
    if the head `borrows` the weights that the related sources suggest (Chelba and Acero 2004).
    """
    task, train = data.main.task, data.main.train
    sources = SourceModels.of(data.resources[RELATED], encoder, penalty, context) if borrows else None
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
    prior, bias = np.zeros((encoder.width, len(classes)), np.float32), np.zeros(len(classes), np.float32)
    if sources:
        prior, bias, listing = sources.prior(vectors, answers, list(classes))
        context.emit(listing)
    surface = surface_of(train if surface_weight else (), per_token=task.kind == "tagging")
    scale = surface_weight * encoder.width**0.5
    found = fit_softmax(vectors, surface.matrix(train) * scale, answers, vectors @ prior + bias, penalty)
    weights = scaling.absorbed(Weights(found.dense + prior, found.sparse * scale, found.bias + bias))
    return LinearHead(encoder, surface, tuple(classes), weights, task.has_spans)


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
