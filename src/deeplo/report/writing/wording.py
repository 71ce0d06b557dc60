"""Names techniques and metrics in words, from `templates/wording.yaml`."""

from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from deeplo.compare.search_space import Combination
from deeplo.config.compose import Configs


class Technique(NamedTuple):
    name: str
    does: str
    source: str = ""


@cache
def _wording() -> dict[str, dict[str, Any]]:
    text = (Path(__file__).parents[1] / "templates" / "wording.yaml").read_text(encoding="utf-8")
    return yaml.load(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))


@cache
def technique(group: str, option: str) -> Technique:
    if known := _wording()[group].get(option):
        return Technique(*known)
    comment = Configs().description(group, option)
    return Technique(option, comment and f"{comment}.")


def techniques_of(choices: Mapping[str, str]) -> list[Technique]:
    """List a run's model, and its vectors and strategy if it has them."""
    combination = Combination(**{group: choices[group] for group in Combination._fields if group in choices})
    return [technique(*choice) for choice in combination.choices().items()]


def in_words(choices: Mapping[str, str]) -> str:
    """Name a combination, as in `CRF with SVD word vectors and self-training`."""
    model, *added = (part.name for part in techniques_of(choices))
    return f"{model} with {listed(added)}" if added else model


def metric_name(metric: str) -> str:
    return _wording()["metrics"].get(metric, [metric.replace("_", " ")])[0]


def explained(metric: str) -> str:
    """Name a metric with its meaning in brackets, for the place where it first appears."""
    known = _wording()["metrics"].get(metric)
    return f"{known[0]} ({known[1]})" if known else metric_name(metric)


def references_in(text: str) -> list[str]:
    return [reference for source, reference in _wording()["references"].items() if source in text]


def listed(names: Iterable[str], conjunction: str = "and") -> str:
    *others, last = dict.fromkeys(names)
    return f"{', '.join(others)} {conjunction} {last}" if others else last


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]
