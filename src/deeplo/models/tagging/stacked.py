"""A tagger that reads another's output (Wolpert 1992)."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import tee
from pathlib import Path
from typing import ClassVar, Self

from deeplo.core.examples import MAIN, TOKEN_FEATURES, Example, Prediction
from deeplo.core.model import Model
from deeplo.core.system.files import read_json, write_json
from deeplo.models.saving import load_model, save_model
from deeplo.models.tagging.crf.features import shape

_TAG_STRENGTH = 3.0
_CASE_STRENGTH = 2.0
_LEAST_PROBABILITY = 0.01


@dataclass(frozen=True)
class FirstStage:
    """The first stage of a stacked tagger: a `model` trained on noisy tags, and that text's lower-case words.

    A capitalized word that is not among `small_words` is probably a name, even if no list has it.
    """

    model: Model
    small_words: frozenset[str]

    @classmethod
    def of(cls, model: Model, examples: Iterable[Example]) -> Self:
        return cls(model, frozenset(word for example in examples for word in example.input if word.islower()))

    def with_token_features(self, examples: Iterable[Example]) -> Iterator[Example]:
        kept, asked = tee(examples)
        for example, prediction in zip(kept, self.model.predict(each.unlabelled() for each in asked), strict=True):
            features = [self._features(word, position, prediction) for position, word in enumerate(example.input)]
            for own, earlier in zip(features, example.features.get(TOKEN_FEATURES, ()), strict=False):
                own.update(earlier)
            yield replace(example, features={**example.features, TOKEN_FEATURES: features})

    def _features(self, word: str, position: int, prediction: Prediction) -> dict[str, float]:
        case = f"shape={shape(word)}, first={position == 0}, small={word.lower() in self.small_words}"
        features = {f"tag={prediction.label[position]}": _TAG_STRENGTH, case: _CASE_STRENGTH}
        if prediction.probabilities is not None:
            likely = zip(prediction.classes, prediction.probabilities[position].tolist(), strict=True)
            features.update((f"p({tag})", _TAG_STRENGTH * p) for tag, p in likely if p >= _LEAST_PROBABILITY)
        return features


@dataclass(frozen=True)
class Stacked:
    kind: ClassVar[str] = "stacked"

    first_stage: FirstStage
    model: Model

    def predict(self, examples: Iterable[Example], target: str = MAIN) -> Iterable[Prediction]:
        return self.model.predict(self.first_stage.with_token_features(examples), target)

    def save(self, folder: Path) -> None:
        save_model(self.first_stage.model, folder / "first")
        write_json(folder / "small_words.json", sorted(self.first_stage.small_words))
        save_model(self.model, folder / "second")

    @classmethod
    def load(cls, folder: Path) -> Self:
        first_stage = FirstStage(load_model(folder / "first"), frozenset(read_json(folder / "small_words.json")))
        return cls(first_stage, load_model(folder / "second"))
