"""The trained model of a treebank. Its stages run in turn, and each builds on the answers of those before it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any, ClassVar, Self

from deeplo.core.examples import MAIN, Example, Prediction
from deeplo.core.labels.layers import layered
from deeplo.core.labels.treebank import BLANK
from deeplo.core.system.files import read_json, write_json
from deeplo.models.parsing.inputs import Inputs
from deeplo.models.parsing.lemmatizer import Lemmatizer
from deeplo.models.parsing.morphology import Morphology
from deeplo.models.parsing.sentences import Choices, Sentence, by_sentence, column, prediction_of
from deeplo.models.parsing.tagger import Refiner, Tagger, refining_features
from deeplo.models.parsing.trees import TreeParser
from deeplo.tasks.treebank.layers import GIVEN

_SENTENCES_TOGETHER = 128
_STAGES: dict[str, Any] = {"tag": Tagger, "feats": Morphology, "xpos": Refiner, "lemma": Lemmatizer, "tree": TreeParser}


@dataclass(frozen=True)
class Pipeline:
    """`stages` has those of tag, feats, xpos, lemma and tree that were learnt. `tag_layer` is upos, or else xpos."""

    kind: ClassVar[str] = "parser"

    inputs: Inputs
    stages: dict[str, Any]
    tag_layer: str = "upos"

    def predict(self, examples: Iterable[Example], target: str = MAIN) -> Iterator[Prediction]:
        remaining = iter(examples)
        while chunk := list(islice(remaining, _SENTENCES_TOGETHER)):
            yield from self._predict(chunk)

    def _predict(self, examples: Sequence[Example]) -> Iterator[Prediction]:
        given = [example.features.get(GIVEN, {}) for example in examples]
        sentences = [
            replace(sentence, layers={"tag" if name == self.tag_layer else name: own[name] for name in own})
            for sentence, own in zip(self.inputs.sentences(examples), given, strict=True)
        ]
        found: list[dict[str, Prediction]] = [{} for _ in examples]
        for name in (name for name in _STAGES if name in self.stages):
            layer = self.tag_layer if name == "tag" else name
            for n, choices in enumerate(by_sentence(self._choices(name, sentences), sentences)):
                if name != "tree" and layer in given[n]:
                    blank = "" if name == "feats" else BLANK
                    pairs = zip(given[n][layer], choices, strict=True)
                    choices = [own if part == blank else {part: 1.0} for part, own in pairs]
                found[n][layer] = prediction_of(choices)
                sentences[n] = sentences[n].with_layer(name, found[n][layer].label)
        return map(layered, found)

    def _choices(self, name: str, sentences: Sequence[Sentence]) -> list[Choices]:
        if name != "xpos":
            return self.stages[name].choices(sentences)
        found = self.stages[name].choices(refining_features(sentences), column(sentences, "tag"))
        return [choices or {BLANK: 1.0} for choices in found]

    def save(self, folder: Path) -> None:
        write_json(folder / "pipeline.json", {"stages": list(self.stages), "tag_layer": self.tag_layer})
        self.inputs.save(folder)
        for name, stage in self.stages.items():
            stage.save(folder / name)

    @classmethod
    def load(cls, folder: Path) -> Self:
        stored = read_json(folder / "pipeline.json")
        stages = {name: _STAGES[name].load(folder / name) for name in stored["stages"]}
        return cls(Inputs.load(folder), stages, stored["tag_layer"])
