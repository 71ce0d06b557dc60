"""Parses a comparison's arguments: its budget, the options that it may try, and the keys that every run gets."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

from deeplo.config.build import typed
from deeplo.config.compose import Configs, Setting
from deeplo.core.errors import require
from deeplo.runner.plan import split_overrides

GROUPS = ("model", "embeddings", "strategy")
_SECONDS = {"": 1, "s": 1, "m": 60, "min": 60, "h": 3600}
_DURATION = re.compile(r"(\d*\.?\d+) ?(min|[smh]|$)")


@dataclass(frozen=True)
class CompareRequest:
    """A comparison's arguments. `budget` is in seconds, and `named` has the options that the user listed, by group."""

    budget: float
    pretrained: bool
    named: Mapping[str, Sequence[str]]
    settings: Sequence[Setting]

    @classmethod
    def parse(cls, arguments: Sequence[str], configs: Configs) -> Self:
        overrides, for_launcher = split_overrides(arguments, True, configs)
        require(not for_launcher, "compare runs on this machine, and takes no hydra key. Set workers= for its cores.")
        given = {override.key: override for override in overrides}
        for key in ("experiment", "scale", "record", "save_model"):
            require(key not in given, f"compare has no use for {key}. Leave it out.")
        named = {group: [value.text for value in given.pop(group).values] for group in GROUPS if group in given}
        for key, override in given.items():
            message = (
                f"compare takes lists for {', '.join(GROUPS)} only. Give {key} one value, or sweep with deeplo -m."
            )
            require(len(override.values) == 1, message)
        budget, pretrained = given.pop("budget", None), given.pop("pretrained", None)
        return cls(
            seconds_of(budget.values[0].text if budget else "5m"),
            typed(pretrained.values[0].parsed, "pretrained", bool) if pretrained else True,
            named,
            [(override, override.values[0]) for override in given.values()],
        )


def seconds_of(duration: str) -> float:
    text = duration.strip().lower()
    seconds = sum(float(number) * _SECONDS[unit] for number, unit in _DURATION.findall(text))
    is_valid = not _DURATION.sub("", text).strip() and 0 < seconds < math.inf
    require(is_valid, f"budget={duration} is no length of time. Write it as 90s, 5m or 1h30m.")
    return seconds
