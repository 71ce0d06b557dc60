"""The layers of a treebank, and what a blank cell means in each."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from deeplo.core.examples import Example
from deeplo.core.labels.layers import LayeredLabel
from deeplo.core.labels.tokens import Strings
from deeplo.core.labels.treebank import BLANK, Features, Lemmas, PartialTags, Tree
from deeplo.core.labels.treebank_layers import TreebankLayers

LAYERS = TreebankLayers(
    {"lemma": Lemmas(), "upos": PartialTags(), "xpos": Strings(), "feats": Features(), "tree": Tree()}
)

GIVEN = "given"
"""The key in `Example.features` of the layers that a sentence has already. A model keeps them, and builds on them.

A blank part is to be predicted. Among features, `BLANK` says that the word has none, and "" is to be predicted.
"""

_UNLIKELY = 0.001


def with_given(example: Example, label: LayeredLabel) -> Example:
    """Attach what is known. In a sentence that has features, a tagged word without any is taken to have none."""
    given = dict(label)
    if "feats" in label:
        pairs = zip(label["feats"], label.get("upos", [BLANK] * len(example.input)), strict=True)
        given["feats"] = tuple("" if bundle == tag == BLANK else bundle for bundle, tag in pairs)
    return replace(example, features={**example.features, GIVEN: given}) if given else example


def with_empty_features(labels: Sequence[LayeredLabel]) -> list[LayeredLabel]:
    """Give a blank layer of features to the sentences that need none, as opposed to those that have none yet.

    A sentence needs none if, going by the sentences that have features, words with its tags often have none.
    """
    tagged = [label for label in labels if "feats" in label and "upos" in label]
    words = Counter(tag for label in tagged for tag in label["upos"])
    bare = Counter(tag for own in tagged for tag, each in zip(own["upos"], own["feats"], strict=True) if each == BLANK)

    def needs_none(label: LayeredLabel) -> bool:
        tags = label.get("upos", [BLANK])
        return BLANK not in tags and math.prod((bare[tag] + 0.5) / (words[tag] + 1) for tag in tags) > _UNLIKELY

    return [
        LayeredLabel(label, feats=(BLANK,) * len(label["upos"]))
        if tagged and "feats" not in label and needs_none(label)
        else label
        for label in labels
    ]
