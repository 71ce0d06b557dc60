"""The network that scores arcs and their relations."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from deeplo.core.labels.treebank import BLANK, base_of, features_in, heads_of, relations_of
from deeplo.models.parsing import arc_features as features
from deeplo.models.parsing.sentences import Sentence
from deeplo.models.parsing.softmax import IMPOSSIBLE
from deeplo.models.parsing.universal_rules import TAG_COUNT, arc_prior, relation_prior
from deeplo.training.network import Batch

UNKNOWN = -100  # the label that cross_entropy ignores

_HIDDEN = 192
_ARC = 96
_RELATION_BITS = 14
_DROPOUT = 0.3
_TABLE_SCALE = 4.0  # the tables of hashed features learn this many times faster than the layers
_DISTANCE_PRIOR = 0.4


class Biaffine(nn.Module):
    """s(d, h) = prior + Σ w[feature(d, h)] + u_dᵀ U v_h + u_d·a[distance] + v_h·b[distance], for word d and head h.

    u and v come from a word's vector, tags and features, and from the treebank's word order. The third term is that
    of Dozat and Manning (2017). Relations are scored likewise, given the head. The learnt terms start at zero, so
    an untrained network follows the universal rules.
    """

    arc_prior: Tensor
    relation_prior: Tensor

    def __init__(self, width: int, relations: Sequence[str]) -> None:
        super().__init__()
        self.relations = list(relations)
        self.register_buffer("arc_prior", torch.from_numpy(arc_prior()), persistent=False)
        self.register_buffer("relation_prior", torch.from_numpy(relation_prior(relations)), persistent=False)
        self.vectors = nn.Parameter(torch.randn(width, _HIDDEN) * 0.01)
        self.order = nn.Linear(len(features.ORDER_RELATIONS), _HIDDEN)
        self.tags = nn.Parameter(torch.randn(3, TAG_COUNT, _HIDDEN) * torch.tensor([0.1, 0.3, 0.1])[:, None, None])
        self.morphology = nn.Parameter(torch.zeros(features.FEATURE_BUCKETS, _HIDDEN))
        self.roles = nn.Linear(_HIDDEN, 4 * _ARC)
        self.bilinear = nn.Parameter(torch.zeros(_ARC, _ARC))
        self.distances = nn.Parameter(torch.zeros(3, features.DISTANCES, _ARC))
        self.relation_output = nn.Parameter(torch.zeros(_ARC, len(relations)))
        self.arc_table = nn.Parameter(torch.zeros(1 << features.HASH_BITS))
        self.relation_table = nn.Parameter(torch.zeros(1 << _RELATION_BITS, len(relations)))

    def collate(self, sentences: Sequence[Sentence], orders: Sequence[Sequence[float]]) -> Batch:
        """`orders` has the `word_order` of each sentence's treebank."""
        columns: dict[str, list[Any]] = {}
        numbers = {name: number for number, name in enumerate(self.relations)}
        for sentence, order in zip(sentences, orders, strict=True):
            own = dict(zip(("tags", "distances", "features"), features.arc_features(sentence, order), strict=True))
            own["vectors"] = np.pad(sentence.vectors, ((1, 0), (0, 0)))
            own["morphology"] = np.zeros((len(sentence.words) + 1, features.FEATURE_BUCKETS), np.float32)
            for row, bundle in zip(own["morphology"][1:], sentence.layer("feats"), strict=True):
                row[[features.hashed(each) % len(row) for each in features_in(bundle)]] = 1
            own["order"] = np.array(order[TAG_COUNT:], np.float32)
            own["mask"] = np.ones(len(sentence.words) + 1, bool)
            tree = sentence.layer("tree")
            own["heads"] = np.array([UNKNOWN if head is None else head for head in heads_of(tree)])
            names = (
                BLANK if arc.startswith(BLANK) else name for arc, name in zip(tree, relations_of(tree), strict=True)
            )
            own["relations"] = np.array([numbers.get(base_of(name), UNKNOWN) for name in names])
            for name, array in own.items():
                columns.setdefault(name, []).append(array)
        return {name: _padded(own, UNKNOWN * (name in ("heads", "relations"))) for name, own in columns.items()}

    def encode(self, batch: Batch) -> Tensor:
        """Return four views of the root and each word, [4, B, n + 1, size]: as dependent and head, twice."""
        tags = batch["tags"]
        states = self._dropped(batch["vectors"]) @ self.vectors + batch["morphology"] @ self.morphology
        states = states + self.order(batch["order"])[:, None] + nn.functional.embedding(tags, self.tags[1])
        before, after = (nn.functional.embedding(tags, self.tags[n]) * batch["mask"][..., None] for n in (0, 2))
        states = states + nn.functional.pad(before, (0, 0, 1, -1)) + nn.functional.pad(after, (0, 0, -1, 1))
        views = nn.functional.leaky_relu(self.roles(self._dropped(nn.functional.gelu(states))), 0.1)
        return self._dropped(views).unflatten(-1, (4, _ARC)).movedim(2, 0)

    def arc_scores(self, batch: Batch, views: Tensor) -> Tensor:
        """Return [B, n, n + 1]."""
        dependents, heads, tags, distances = views[0][:, 1:], views[1], batch["tags"], batch["distances"]
        scores = dependents @ self.bilinear @ heads.mT + (dependents @ self.distances[0].T).gather(2, distances)
        scores = scores + (heads @ self.distances[1].T).gather(2, distances.mT).mT
        looked_up = self.arc_table.index_select(0, batch["features"].flatten()).view_as(batch["features"])
        scores = scores + _TABLE_SCALE * looked_up.sum(-1) + self.arc_prior[tags[:, 1:, None], tags[:, None]]
        scores = scores - _DISTANCE_PRIOR * (distances - features.DISTANCES // 2).abs()
        places = torch.arange(tags.shape[1], device=tags.device)
        return scores.masked_fill(~batch["mask"][:, None] | (places == places[1:, None]), IMPOSSIBLE)

    def relation_scores(self, batch: Batch, views: Tensor, heads: Tensor) -> Tensor:
        """Return [B, n, relations] for the arcs from `heads`, [B, n]."""
        rows, words = torch.arange(len(heads), device=heads.device)[:, None], torch.arange(heads.shape[1])
        distances = nn.functional.embedding(batch["distances"][rows, words, heads], self.distances[2])
        scores = torch.tanh(views[2][:, 1:] - views[3][rows, heads] + distances) @ self.relation_output
        keys = batch["features"][rows, words, heads, : features.RELATION_TEMPLATES] % len(self.relation_table)
        scores = scores + _TABLE_SCALE * nn.functional.embedding(keys, self.relation_table).sum(2)
        return scores + self.relation_prior[batch["tags"][:, 1:], batch["tags"][rows, heads]]

    def loss(self, batch: Batch) -> Tensor:
        """Return -log p(head) - log p(relation | head), as a mean over the words whose head is known."""
        views, heads = self.encode(batch), batch["heads"]
        arcs, relations = self.arc_scores(batch, views), self.relation_scores(batch, views, heads.clamp(min=0))
        loss = nn.functional.cross_entropy(arcs.flatten(0, 1), heads.flatten(), reduction="sum")
        loss += nn.functional.cross_entropy(relations.flatten(0, 1), batch["relations"].flatten(), reduction="sum")
        return loss / (heads != UNKNOWN).sum().clamp(min=1)

    def _dropped(self, states: Tensor) -> Tensor:
        """Drop the same dimensions throughout a sentence."""
        return states * nn.functional.dropout(torch.ones_like(states[:, :1]), _DROPOUT, self.training)


def _padded(arrays: Sequence[Any], filler: int) -> Tensor:
    padded = np.full((len(arrays), *np.max([array.shape for array in arrays], axis=0)), filler, arrays[0].dtype)
    for row, array in zip(padded, arrays, strict=True):
        row[tuple(map(slice, array.shape))] = array
    return torch.from_numpy(padded)
