"""From axes to the settings of each run: a command's own sweep, or its crossing with an experiment's grids."""

import json
import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import Any

from deeplo.config.compose import Setting
from deeplo.config.experiment import Experiment
from deeplo.config.overrides import Override, Value
from deeplo.core import limits
from deeplo.core.errors import InputError, nearest_choices

_ANY_OTHER = "*"
_NEEDS, _OTHERWISE = "needs", "otherwise"


LeftOut = dict[str, list[str]]
"""For each `key=value` of an experiment that lacks the user's own data, the keys of which any one brings it in."""


def is_for_launcher(key: str) -> bool:
    return key.lstrip("+~").startswith(("hydra.", "hydra/"))


def launcher_overrides(experiment: Experiment, scale: str) -> list[str]:
    """Return the experiment's settings for Hydra's launcher, as a command line would give them."""
    settings = {**experiment.settings, **experiment.scales[scale].settings}
    return [f"{key}={_value(node).text}" for key, node in settings.items() if is_for_launcher(key)]


def combinations(overrides: Sequence[Override]) -> Iterator[list[Setting]]:
    if math.prod(len(override.values) for override in overrides) > limits.SWEEP_RUNS:
        raise InputError(f"This sweep has more than the limit of {limits.SWEEP_RUNS:,} runs. Split it, or narrow it.")
    for values in product(*(override.values for override in overrides)):
        yield list(zip(overrides, values, strict=True))


def experiment_combinations(
    experiment: Experiment, scale: str, given: Sequence[Override], left_out: LeftOut
) -> Iterator[list[Setting]]:
    """Yield each run's settings. Each overrides the last: experiment, scale, bundles, grid, command line.

    The command line replaces an axis. Only where it picks among the bundles that this scale has does it filter,
    since each of those belongs in its own grid. What cannot run without the user's own data is added to `left_out`.
    """
    common = _layered(_overrides(experiment.settings), _overrides(experiment.scales[scale].settings))
    common = {key: override for key, override in common.items() if not is_for_launcher(key)}
    grids = [_layered(common, _overrides(grid)) for grid in experiment.scales[scale].grids]
    for override in given:
        grids = _with_override(grids, override, experiment)
    for grid in grids:
        fixed = {key for key, override in grid.items() if override is not common.get(key)}
        for settings in combinations(list(grid.values())):
            if (expanded := _with_bundles(settings, experiment, fixed, left_out)) is not None:
                if key := next((override.key for override, _ in expanded if is_for_launcher(override.key)), None):
                    message = f"{key} is the same for all runs. Move it from the grid or bundle to settings."
                    raise InputError(message, experiment.folder / "experiment.yaml", key=key)
                yield expanded


def _layered(weaker: dict[str, Override], stronger: dict[str, Override]) -> dict[str, Override]:
    """Merge two layers of settings. A variable that the weaker declares stays one when the stronger gives its value."""
    variables = {key for key, override in weaker.items() if override.adds}
    return weaker | {
        key: Override(key, override.values, override.adds or key in variables) for key, override in stronger.items()
    }


def _with_override(
    grids: list[dict[str, Override]], given: Override, experiment: Experiment
) -> list[dict[str, Override]]:
    key, wanted = given.key, {value.text for value in given.values}
    having = [grid for grid in grids if key in grid]
    if key in experiment.bundles and wanted <= {value.text for grid in having for value in grid[key].values}:
        return [
            grid | {key: Override(key, [value for value in grid[key].values if value.text in wanted], adds=True)}
            for grid in having
        ]
    is_variable = any(grid[key].adds for grid in having)
    replacement = Override(key, given.values, given.adds or is_variable)
    return [grid | {key: replacement} if key in grid or not is_variable else grid for grid in grids]


def _with_bundles(
    settings: list[Setting], experiment: Experiment, fixed: set[str], left_out: LeftOut
) -> list[Setting] | None:
    """Add what the settings' bundles stand for. Return None if the run is to be left out."""
    merged = {override.key: (override, value) for override, value in settings}
    distinct = [merged[key][1].text for key in experiment.distinct if key in merged]
    if len(set(distinct)) < len(distinct):
        return None
    for key, bundles in experiment.bundles.items():
        if key not in merged:
            continue
        name = merged[key][1].text
        if (bundle := bundles.get(name, bundles.get(_ANY_OTHER))) is None:
            raise InputError(f"This experiment has no {key}={name}. {nearest_choices(name, bundles)}")
        needs = []
        while _NEEDS in bundle and merged[bundle[_NEEDS]][1].parsed in (None, False):
            needs.append(bundle[_NEEDS])
            if (bundle := bundle.get(_OTHERWISE)) is None:
                left_out[f"{key}={name}"] = needs
                return None
        for added in _overrides(bundle).values():
            if added.key not in (_NEEDS, _OTHERWISE) and (added.key == key or added.key not in fixed):
                merged[added.key] = added, added.values[0]
    return list(merged.values())


def _overrides(settings: Mapping[str, Any]) -> dict[str, Override]:
    """Turn settings into overrides. A list is swept, unless it is inside another. `+name` declares a variable."""
    overrides = (
        Override(
            key.lstrip("+"), [_value(item) for item in (node if isinstance(node, list) else [node])], key[0] == "+"
        )
        for key, node in settings.items()
    )
    return {override.key: override for override in overrides}


def _value(node: Any) -> Value:
    return Value(node, node if isinstance(node, str) else json.dumps(node, separators=(",", ":")))
