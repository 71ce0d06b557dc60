"""What UD's guidelines say about arcs in any language, as prior scores (after Naseem et al. 2010)."""

import zlib
from collections.abc import Sequence

import numpy as np

from deeplo.core.universal import UNIVERSAL_TAGS
from deeplo.models.parsing.sentences import Matrix

TAG_COUNT = 64
"""Tags are numbered below this: the universal ones, the root, the sentence's edge, and then hashes of any others."""
ROOT = len(UNIVERSAL_TAGS)
EDGE = ROOT + 1

_NOMINALS = "NOUN PROPN PRON"
_CONTENT = "VERB NOUN PROPN ADJ PRON NUM ADV"
_FUNCTION_WORDS = "ADP AUX CCONJ SCONJ PART DET PUNCT"
# A relation, the tags of its usual dependents, and those of their heads.
_RULES = (
    ("root", "VERB", "ROOT"),
    ("nsubj", _NOMINALS, "VERB ADJ"),
    ("obj", _NOMINALS, "VERB"),
    ("obl", _NOMINALS, "VERB"),
    ("nmod", _NOMINALS, "NOUN"),
    ("flat", "PROPN", "PROPN"),
    ("amod", "ADJ", "NOUN PROPN"),
    ("nummod", "NUM", "NOUN"),
    ("det", "DET", "NOUN PROPN"),
    ("case", "ADP", _NOMINALS),
    ("advmod", "ADV PART", "VERB ADJ ADV"),
    ("acl", "VERB", "NOUN"),
    ("advcl", "VERB", "VERB"),
    ("conj", "VERB", "VERB"),
    ("conj", "ADJ", "ADJ"),
    ("aux", "AUX", "VERB"),
    ("cop", "AUX", "NOUN ADJ PRON PROPN"),
    ("mark", "SCONJ", "VERB ADJ"),
    ("cc", "CCONJ", _CONTENT),
    ("punct", "PUNCT", _CONTENT),
    ("discourse", "INTJ", "VERB"),
)
_USUAL_ARC = 1.5
_UNDER_FUNCTION_WORD = -2.0
_USUAL_RELATION = 1.5


def tag_number(tag: str) -> int:
    if tag in UNIVERSAL_TAGS:
        return UNIVERSAL_TAGS.index(tag)
    return EDGE + 1 + zlib.crc32(tag.encode(errors="replace")) % (TAG_COUNT - EDGE - 1)


def _numbers(tags: str) -> list[int]:
    return [ROOT if tag == "ROOT" else tag_number(tag) for tag in tags.split()]


def arc_prior() -> Matrix:
    """Return a score for each pair of tags, [dependent, head]."""
    prior = np.zeros((TAG_COUNT, TAG_COUNT), np.float32)
    prior[:, _numbers(_FUNCTION_WORDS)] = prior[_numbers(_FUNCTION_WORDS), ROOT] = _UNDER_FUNCTION_WORD
    for _, dependents, heads in _RULES:
        prior[np.ix_(_numbers(dependents), _numbers(heads))] = _USUAL_ARC
    return prior


def relation_prior(relations: Sequence[str]) -> Matrix:
    """Return scores [dependent, head, relation]. A relation scores once for its dependent, and again for its head."""
    prior = np.zeros((TAG_COUNT, TAG_COUNT, len(relations)), np.float32)
    for relation, dependents, heads in _RULES:
        own = prior[:, :, relations.index(relation)]
        own[_numbers(dependents)] = np.maximum(own[_numbers(dependents)], _USUAL_RELATION)
        own[np.ix_(_numbers(dependents), _numbers(heads))] = 2 * _USUAL_RELATION
    return prior
