"""The network of the icon language model."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from deeplo.core.examples import Example
from deeplo.core.vectors.table import Vectors
from deeplo.models.language.lstm_network import LstmNetwork
from deeplo.models.nn.layers.padding import length_mask, padded
from deeplo.models.nn.stored import Spec
from deeplo.models.vocabulary import Vocabulary
from deeplo.resources.icon_vectors import with_icon_vectors
from deeplo.resources.icons import IconIndex, is_icon
from deeplo.tasks.language_modelling.forecast import END, Forecaster
from deeplo.training.network import Batch

_SAMPLED_RIVALS = 300
_SHRINKAGE = 0.05  # of the mean variance
_TRAITS = 2


def icon_traits(index: IconIndex) -> dict[str, tuple[float, float]]:
    """Return two hints of how common each icon is: whether it has a one-word term, and its log number of terms."""
    of_one_word = {icon.id for term, icon in index.by_term.items() if len(term) == 1}
    return {icon.item: (float(icon.id in of_one_word), math.log(len(icon.terms()))) for icon in index.distinct}


def whitening(items: Iterable[str], vectors: Vectors) -> dict[str, Any]:
    """Return the centre and matrix that give these items' vectors zero mean and roughly unit variance."""
    rows = vectors.lookup([*filter(vectors.covers, items)]).astype(float)
    centre = rows.sum(0) / max(len(rows), 1)
    variances, directions = np.linalg.eigh((rows - centre).T @ (rows - centre) / max(len(rows), 1))
    scales = (variances + (_SHRINKAGE * variances.mean() or 1)) ** -0.5
    return {"centre": centre.tolist(), "whitening": (directions * scales).tolist()}


class IconLstmNetwork(LstmNetwork):
    """The LSTM and softmax of Dudy and Bedrick 2018, over whitened vectors, and a second head for unseen icons:

        q(i | h) = softmax over all icons of (A h + a) · z_i

    z_i has the icon's whitened vector at a length near 1, its squared length, and its `icon_traits`. No weight of q
    belongs to one icon, so it also scores those that training never saw. Such an icon's chance is `unseen_weight`
    times q, times the softmax's chance of any icon; a seen one keeps the softmax's, which is far better.

    q is trained on the states without changing them. Each occurrence of an icon weighs 1 / √count, since q is needed
    for rare ones.
    """

    kind = "icon_lstm"
    vectors: Vectors
    centre: Tensor
    whitening: Tensor
    weights: Tensor
    descriptions: Tensor
    is_icon: Tensor

    def __init__(self, spec: Spec, vectors: Vectors | None = None) -> None:
        super().__init__(spec, vectors)
        self.unseen_head = nn.Linear(spec["hidden_size"], self.vectors.dimension + 1 + _TRAITS)
        self._keep(centre=torch.tensor(spec["centre"]), whitening=torch.tensor(spec["whitening"]))
        self._list_icons()

    def _keep(self, **derived: Tensor) -> None:
        """Register tensors that move to the network's device but are not saved."""
        for name, tensor in derived.items():
            self.register_buffer(name, tensor, persistent=False)

    def _list_icons(self) -> None:
        """Index the icons that q scores, with the unseen ones last. In a forecast, they follow the softmax's items."""
        icons = [
            item for item in self.spec["icons"] if self.spec["unseen_weight"] and item in self.vectors.vocabulary()
        ]
        known = set(self.spec["items"])
        icons.sort(key=lambda item: item not in known)
        self._seen_icons = len(known.intersection(icons))
        items = [*self.spec["items"], *icons[self._seen_icons :]]
        self._icons, self._columns, self.forecast = Vocabulary(icons), Vocabulary(items), Forecaster(items)
        vectors = self._whitened(torch.from_numpy(self.vectors.lookup(icons)))
        vectors /= math.sqrt(self.vectors.dimension)  # or each step of Adam would move q too far
        traits = torch.tensor([self.spec["icons"][item] for item in icons]).reshape(-1, _TRAITS)
        self._keep(
            descriptions=torch.cat([vectors, vectors.square().sum(1, keepdim=True), traits], dim=1),
            is_icon=torch.tensor([0.0, *map(is_icon, self.spec["items"])]),
        )

    def take_icons(self, index: IconIndex) -> set[str]:
        """Suggest from a larger set, with the same weights. Return the items that it can now suggest."""
        self.vectors = with_icon_vectors(self.vectors, tuple(index.by_id.values()))
        self.spec = {**self.spec, "icons": icon_traits(index)}
        self._list_icons()
        return set(self.forecast.candidates)

    def start_at_frequencies(self, examples: Sequence[Example]) -> None:
        super().start_at_frequencies(examples)
        numbers = torch.tensor(self._icons.encode(item for example in examples for item in example.input))
        self._keep(weights=numbers.bincount(minlength=len(self._icons))[1:].clamp(min=1).rsqrt())

    def collate(self, examples: Sequence[Example], target: str | None = None) -> Batch:
        texts = [(*example.input, END) for example in examples]
        if target is None:
            return super().collate(examples) | {"following": padded([self._columns.encode(each) for each in texts])}
        return super().collate(examples, target) | {"icons": padded([self._icons.encode(each) for each in texts])}

    def encode(self, batch: Batch) -> Tensor:
        return super().encode(batch | {"vectors": self._whitened(batch["vectors"])})

    def _whitened(self, vectors: Tensor) -> Tensor:
        return (vectors - self.centre) @ self.whitening

    def loss(self, batch: Batch) -> Tensor:
        states, is_real = self.encode(batch), length_mask(batch["lengths"], batch["given"].shape[1])
        loss = nn.functional.cross_entropy(self.scores(states[is_real]), batch["following"][is_real])
        if (has_icon := batch["icons"] > 0).any():
            loss = loss + self._unseen_loss(states[has_icon].detach(), batch["icons"][has_icon] - 1)
        return loss

    def _unseen_loss(self, states: Tensor, icons: Tensor) -> Tensor:
        """Return the loss of q as a sampled softmax, over the batch's own icons and a random sample of others."""
        own, places = icons.unique(return_inverse=True)
        drawn = torch.randint(len(self.descriptions), (_SAMPLED_RIVALS,), device=own.device)
        rivals = torch.cat([own, drawn[~torch.isin(drawn, own)]])
        logits = self.unseen_head(states) @ self.descriptions[rivals].T
        logits[:, len(own) :] += math.log(len(self.descriptions) / _SAMPLED_RIVALS)
        return nn.functional.cross_entropy(logits, places, weight=self.weights[rivals])

    def log_probabilities(self, states: Tensor) -> Tensor:
        """Return log-probabilities up to a constant in each row. The forecast normalises them later."""
        seen = super().log_probabilities(states)
        if self._seen_icons == len(self.descriptions):
            return seen
        share = (self.spec["unseen_weight"] * seen.exp() @ self.is_icon).log()[:, None]
        q = (self.unseen_head(states) @ self.descriptions.T).log_softmax(1)
        return torch.cat([seen, share + q[:, self._seen_icons :]], dim=1)
