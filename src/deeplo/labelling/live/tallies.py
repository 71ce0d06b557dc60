"""Figures that need no model: how well annotators agree, and each label's share of the unlabelled text."""

import math
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any

from deeplo.labelling.live.journal import Journal

_Z = 1.959964  # for 95% intervals


def krippendorff_alpha(units: Iterable[Sequence[Hashable]]) -> float | None:
    """α = 1 − (n − 1) · Σ_u (m_u² − Σ_c n_uc²) / (m_u − 1) / (n² − Σ_c n_c²), for nominal values (Krippendorff 2011).

    Unit u has m_u values, of which n_uc are c. n and n_c count the values of all units with at least two. It is None
    if there is only one value, since agreement by chance is then perfect.
    """
    totals, observed = Counter[Hashable](), 0.0
    for unit in units:
        if len(unit) > 1:
            totals.update(counts := Counter(unit))
            observed += (len(unit) ** 2 - sum(count**2 for count in counts.values())) / (len(unit) - 1)
    expected = totals.total() ** 2 - sum(count**2 for count in totals.values())
    return 1 - (totals.total() - 1) * observed / expected if expected else None


def agreement(journal: Journal) -> dict[str, Any]:
    """Compare the answers that annotators gave independently. A unit is a token, or else a whole example."""
    to_rows = journal.sources.task.label_type.to_rows
    opinions = (journal.opinions(key).values() for key in journal.answers)
    blind = ([each.label for each in own if each.event.body["at_random"]] for own in opinions)
    shared = [labels for labels in blind if len(labels) > 1]
    units = (unit for labels in shared for unit in zip(*map(to_rows, labels), strict=True))
    same = sum(len(set(labels)) == 1 for labels in shared)
    return {"alpha": krippendorff_alpha(units), "examples": len(shared), "same": same}


def shares(journal: Journal, weights: Mapping[str, float]) -> list[dict[str, Any]]:
    """Return the share of the sample that has each label, with Wilson's interval at Kish's effective sample size."""
    label_type = journal.sources.task.label_type
    if label_type.per_token or not weights:
        return []
    counts = dict.fromkeys(journal.inventory, 0.0)
    for key, weight in weights.items():
        for name in label_type.names(journal.labels[key]):
            counts[name] += weight
    total = sum(weights.values())
    size = total**2 / sum(weight**2 for weight in weights.values())
    names = sorted(journal.inventory, key=lambda name: -counts[name])
    return [{"label": name} | wilson(min(counts[name] / total, 1), size) for name in names]


def wilson(share: float, size: float) -> dict[str, Any]:
    """Return a share of `size` draws as `value`, with the `low` and `high` ends of its 95% interval (Wilson 1927)."""
    centre, half = share + _Z**2 / (2 * size), _Z * math.sqrt(share * (1 - share) / size + _Z**2 / (4 * size**2))
    scale = 1 + _Z**2 / size
    return {"value": share, "low": max((centre - half) / scale, 0), "high": min((centre + half) / scale, 1)}
