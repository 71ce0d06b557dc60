"""The stage that gives each sentence one rooted tree."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import safetensors.torch
import torch

from deeplo.core.labels.spanning_trees import best_projective_tree, best_tree
from deeplo.core.labels.treebank import BLANK, base_of, heads_of, relations_of
from deeplo.core.system.files import read_json, write_json
from deeplo.core.universal import UNIVERSAL_RELATIONS
from deeplo.models.parsing.arc_features import word_order
from deeplo.models.parsing.biaffine import Biaffine
from deeplo.models.parsing.sentences import Choices, Sentence, column
from deeplo.models.parsing.softmax import IMPOSSIBLE
from deeplo.models.parsing.tagger import Refiner, refining_features

_PROJECTIVE_BONUS = 2.0  # an arc crosses others only if it is this much likelier, in nats
_UNSEEN_RELATION = -1.0
_GIVEN = 1e6
_HEADS_KEPT = 3
_RELATIONS_KEPT = 2
_ARCS_IN_A_BATCH = 20_000


@dataclass(frozen=True)
class TreeParser:
    """Decodes the `network`'s scores. It keeps the heads and relations that a sentence's layer `tree` has already.

    `order` is the treebank's `word_order`, and `seen` lists its relations. The network knows them without their
    subtypes, which `subtypes` adds.
    """

    network: Biaffine
    order: Sequence[float]
    seen: Sequence[str]
    subtypes: Refiner | None

    @classmethod
    def untrained(
        cls, sentences: Sequence[Sentence], related: "TreeParser | None" = None, with_subtypes: bool = True
    ) -> Self:
        """Set up a parser for these gold trees. Its network starts from that of the `related` treebanks."""
        relations = relations_of(column(sentences, "tree"))
        seen = sorted(set(map(base_of, relations)) - {BLANK})
        network = Biaffine(sentences[0].vectors.shape[1], list(dict.fromkeys([*UNIVERSAL_RELATIONS, *seen])))
        if related is not None:
            for name, weight in related.network.state_dict().items():
                shared = weight[..., : len(UNIVERSAL_RELATIONS)] if name.startswith("relation_") else weight
                network.state_dict()[name][..., : shared.shape[-1]] = shared
        has_subtypes = with_subtypes and any(":" in relation for relation in relations)
        subtypes = (
            Refiner.fit(refining_features(sentences), [*map(base_of, relations)], relations) if has_subtypes else None
        )
        return cls(network, word_order(sentences), seen, subtypes)

    def choices(self, sentences: Sequence[Sentence]) -> list[Choices]:
        found: dict[int, list[Choices]] = {}
        for numbers in _batches(sentences):
            found.update(zip(numbers, self._decode([sentences[n] for n in numbers]), strict=True))
        words = [choices for n in range(len(sentences)) for choices in found[n]]
        best = relations_of(next(iter(choices)) for choices in words)
        fine = self.subtypes.choices(refining_features(sentences), best) if self.subtypes else [{}] * len(words)
        given = relations_of(column(sentences, "tree"))
        return [
            _with_subtype(choices, next(iter(own), relation) if known == BLANK else known)
            for choices, relation, own, known in zip(words, best, fine, given, strict=True)
        ]

    @torch.no_grad()
    def _decode(self, sentences: Sequence[Sentence]) -> Iterator[list[Choices]]:
        network, names = self.network.eval(), self.network.relations
        batch = network.collate(sentences, [self.order] * len(sentences))
        scores = network.arc_scores(batch, views := network.encode(batch))
        chosen = torch.zeros_like(batch["heads"])
        for row, own, sentence in zip(chosen, scores, sentences, strict=True):
            size = len(sentence.words)
            row[:size] = torch.tensor(_heads(own[:size, : size + 1].double().numpy(), sentence.layer("tree")))
        scores = scores + _GIVEN * (batch["heads"][..., None] == torch.arange(scores.shape[2]))
        others = scores.scatter(2, chosen[..., None], -torch.inf).topk(min(_HEADS_KEPT, scores.shape[2]) - 1).indices
        heads = torch.cat([chosen[..., None], others], dim=2)
        by_head = [network.relation_scores(batch, views, own) + self._allowed(own) for own in heads.unbind(2)]
        shares, relations = torch.stack(by_head, dim=2).softmax(3).topk(_RELATIONS_KEPT)
        shares *= scores.softmax(2).gather(2, heads)[..., None]
        for sentence, *words in zip(sentences, heads.tolist(), relations.tolist(), shares.tolist(), strict=True):
            yield [
                {f"{h}:{names[r]}": p for h, rs, ps in zip(*word, strict=True) for r, p in zip(rs, ps, strict=True)}
                for _, *word in zip(sentence.words, *words, strict=False)
            ]

    def _allowed(self, heads: torch.Tensor) -> torch.Tensor:
        """Return scores [B, n, relations]. Only a treebank that follows UD gets unseen relations, or UD's one root."""
        names = self.network.relations
        follows_ud = len(names) == len(UNIVERSAL_RELATIONS)
        unseen = _UNSEEN_RELATION if follows_ud else IMPOSSIBLE
        scores = torch.tensor([0 if name in self.seen else unseen for name in names]).expand(*heads.shape, -1)
        is_root = torch.tensor([name == "root" for name in names])
        return scores + IMPOSSIBLE * (follows_ud or "root" in self.seen) * (is_root != (heads == 0)[..., None])

    def save(self, folder: Path) -> None:
        folder.mkdir()
        sizes = {"width": len(self.network.vectors), "relations": self.network.relations}
        write_json(folder / "parser.json", {"network": sizes, "order": self.order, "seen": self.seen})
        (folder / "weights.safetensors").write_bytes(safetensors.torch.save(self.network.state_dict()))
        if self.subtypes is not None:
            self.subtypes.save(folder / "subtypes")

    @classmethod
    def load(cls, folder: Path) -> Self:
        stored = read_json(folder / "parser.json")
        with torch.random.fork_rng(devices=[]):
            network = Biaffine(**stored["network"])
        network.load_state_dict(safetensors.torch.load((folder / "weights.safetensors").read_bytes()))
        subtypes = Refiner.load(folder / "subtypes") if (folder / "subtypes").exists() else None
        return cls(network, stored["order"], stored["seen"], subtypes)


def _heads(scores: Any, given: Sequence[str]) -> list[int]:
    """Return the best tree that has the given heads. A word whose given relation is `root` gets head 0."""
    for row, head, relation in zip(scores, heads_of(given), relations_of(given), strict=True):
        if head is not None:
            row[head] += _GIVEN
        elif relation != BLANK:
            row[0] += -IMPOSSIBLE if relation == "root" else IMPOSSIBLE / 2
    scores[np.arange(len(scores)), best_projective_tree(scores)] += _PROJECTIVE_BONUS
    return best_tree(scores)


def _with_subtype(choices: Choices, relation: str) -> Choices:
    """Give the first arc this relation, and `BLANK` the probability of all arcs that are not listed."""
    (arc, share), *others = choices.items()
    first = f"{arc.partition(':')[0]}:{relation}"
    kept = {first: share} | {name: own for name, own in others if own > 0 and name != first}
    return kept | {BLANK: max(1 - sum(kept.values()), 0.0)}


def _batches(sentences: Sequence[Sentence]) -> list[list[int]]:
    batches: list[list[int]] = []
    for number in sorted(range(len(sentences)), key=lambda n: len(sentences[n].words)):
        if not batches or (len(batches[-1]) + 1) * len(sentences[number].words) ** 2 > _ARCS_IN_A_BATCH:
            batches.append([])
        batches[-1].append(number)
    return batches
