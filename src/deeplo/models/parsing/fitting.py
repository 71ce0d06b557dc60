"""Fitting the stages of a pipeline, each on the sentences that have its layer."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from deeplo.core.examples import Example
from deeplo.core.labels.treebank import BLANK
from deeplo.models.parsing.inputs import Inputs
from deeplo.models.parsing.morphology import Morphology
from deeplo.models.parsing.sentences import Sentence, by_sentence
from deeplo.models.parsing.tagger import Tagger
from deeplo.tasks.treebank.layers import with_empty_features

Stages = Mapping[str, Any]

_FOLDS = 4


def gold_sentences(examples: Sequence[Example], inputs: Inputs, tag_layer: str = "upos") -> list[Sentence]:
    labels = with_empty_features([example.label for example in examples])
    return [
        replace(sentence, layers={"tag" if name == tag_layer else name: parts for name, parts in label.items()})
        for sentence, label in zip(inputs.sentences(examples), labels, strict=True)
    ]


def having(layer: str, sentences: Sequence[Sentence]) -> list[Sentence]:
    return [sentence for sentence in sentences if layer in sentence.layers]


def fit_taggers(sentences: Sequence[Sentence], related: Stages) -> tuple[dict[str, Any], list[Sentence]]:
    """Fit the tagger and the morphology. Also return the sentences, with predictions where they lack those layers."""
    stages: dict[str, Any] = {}
    completed = list(sentences)
    if tagged := having("tag", sentences):
        stages["tag"] = Tagger.fit(tagged, related.get("tag"))
        gaps = [n for n, sentence in enumerate(completed) if BLANK in sentence.layer("tag")]
        for n, guess in zip(gaps, _tagged(stages, [completed[n] for n in gaps]), strict=True):
            pairs = zip(completed[n].layer("tag"), guess.layer("tag"), strict=True)
            completed[n] = completed[n].with_layer("tag", (own if tag == BLANK else tag for tag, own in pairs))
    if any(set(sentence.layer("feats")) != {BLANK} for sentence in completed):
        stages["feats"] = Morphology.fit(having("feats", completed), related.get("feats"))
        gaps = [n for n, sentence in enumerate(completed) if "feats" not in sentence.layers]
        for n, guess in zip(gaps, _tagged({"feats": stages["feats"]}, [completed[n] for n in gaps]), strict=True):
            completed[n] = guess
    return stages, completed


def jackknifed(sentences: Sequence[Sentence], related: Stages) -> list[Sentence]:
    """Return each sentence as tagged by stages that did not see it, so that the parser learns their mistakes."""
    found = list(sentences)
    for fold in range(min(_FOLDS, len(sentences))):
        stages, _ = fit_taggers([each for n, each in enumerate(sentences) if n % _FOLDS != fold], related)
        found[fold::_FOLDS] = _tagged(stages, sentences[fold::_FOLDS])
    return found


def _tagged(stages: Stages, sentences: Sequence[Sentence]) -> Sequence[Sentence]:
    for name, stage in stages.items() if sentences else ():
        pairs = zip(sentences, by_sentence(stage.choices(sentences), sentences), strict=True)
        sentences = [sentence.with_layer(name, (next(iter(own)) for own in words)) for sentence, words in pairs]
    return sentences
