"""Classifiers of related data. Each is fitted once, and kept in the cache for all folds and runs."""

import json
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray
from scipy import sparse

from deeplo.core.countdown import one_off
from deeplo.core.examples import Example, parts
from deeplo.core.learner import Context
from deeplo.core.system.files import hash_of, replacing
from deeplo.encoders.frozen import FrozenEncoder
from deeplo.models.pretrained.softmax_regression import Scaling, fit_softmax
from deeplo.models.pretrained.surface import WordFeatures
from deeplo.models.tagging.crf.features import sentence_features

Sources = Sequence[Sequence[Example]]
Arrays = dict[str, NDArray[Any]]

_FORMAT = 1  # raise it when the same sources would give other models
_SPELLING_PENALTY = 0.3


def vector_classifier(
    sources: Sources, classes: Sequence[str], encoder: FrozenEncoder, penalty: float, context: Context
) -> Arrays:
    """Return the `weights` and `bias` on the encoder's vectors, and the `mean` and `deviation` that scale those."""
    fit = partial(_fitted, sources, classes, encoder, penalty)
    return _cached([encoder.identity, penalty, classes], sources, fit, context, encoder)


def spelling_classifier(
    examples: Sequence[Example], classes: Sequence[str], context: Context
) -> tuple[list[str], Arrays]:
    """Return the names of the surface features, and the `weights` and `bias` on them."""
    found = _cached(["spelling", classes], [examples], partial(_spelling_model, examples, classes), context)
    return json.loads(found["features"].tobytes()), found


def _cached(
    settings: Sequence[object],
    sources: Sources,
    fit: Callable[[], Arrays],
    context: Context,
    encoder: FrozenEncoder | None = None,
) -> Arrays:
    content = [[(example.input, example.label) for example in source] for source in sources]
    name = hash_of([_FORMAT, *settings, content])[:32]
    if not (path := context.cache / "sources" / f"{name}.safetensors").exists():
        if encoder is not None:  # which counts its own time as one-off
            encoder.prepare(text for source in content for text, _ in source)
        with one_off(context.emit), replacing(path) as scratch:
            scratch.write_bytes(safetensors.numpy.save(fit()))
    return safetensors.numpy.load(path.read_bytes())


def _answers(examples: Sequence[Example], classes: Sequence[str]) -> NDArray[np.intp]:
    numbers = {label: number for number, label in enumerate(classes)}
    return np.array([numbers[part] for example in examples for part in parts(example.label)])


def _spelling_model(examples: Sequence[Example], classes: Sequence[str]) -> Arrays:
    """Fit on the surface features that recur. Names, and how they are written, carry over between languages."""
    counts = Counter(name for example in examples for word in sentence_features(example, None) for name in word)
    surface = WordFeatures(sorted(name for name, count in counts.items() if count > 1))
    answers = _answers(examples, classes)
    no_vectors, no_offset = (np.zeros((len(answers), width), np.float32) for width in (0, len(classes)))
    model = fit_softmax(no_vectors, surface.matrix(examples), answers, no_offset, _SPELLING_PENALTY)
    features = np.frombuffer(json.dumps(surface.names).encode(), np.uint8)
    return {"weights": np.ascontiguousarray(model.sparse), "bias": model.bias, "features": features}


def _fitted(sources: Sources, classes: Sequence[str], encoder: FrozenEncoder, penalty: float) -> Arrays:
    raw = [np.concatenate(encoder([example.input for example in source])) for source in sources]
    scalings = list(map(Scaling.of, raw))
    vectors = np.concatenate([scaling.apply(each) for scaling, each in zip(scalings, raw, strict=True)])
    answers = _answers([example for source in sources for example in source], classes)
    no_surface = sparse.csr_array((len(answers), 0), dtype=np.float32)
    model = fit_softmax(vectors, no_surface, answers, np.zeros((len(answers), len(classes)), np.float32), penalty)
    return {
        "weights": np.ascontiguousarray(model.dense),
        "bias": model.bias,
        "mean": np.mean([each.mean for each in scalings], axis=0),
        "deviation": np.array([np.mean([each.deviation for each in scalings])], np.float32),
    }
