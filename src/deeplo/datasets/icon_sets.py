"""What `dataset.icons` selects: a public icon set, or a file."""

import functools
from pathlib import Path
from typing import Literal

from deeplo.core.learner import seeded
from deeplo.core.system.files import content_hash
from deeplo.core.task import Task
from deeplo.datasets.downloads import Pin, find_pin
from deeplo.datasets.toy_language import ToyLanguage
from deeplo.resources.icon_table import IconSet, read_icons
from deeplo.resources.icons import Icon
from deeplo.tasks.language_modelling.icons import IconModelling

IconSource = Literal["bliss", "mulberry", "openmoji", "toy"] | Path

_TOY_SENTENCES = 100
_PUBLIC = {
    "bliss": ("inclusive-design/adaptive-palette", "public/data/bliss_symbol_explanations.json"),
    "mulberry": ("mulberrysymbols/mulberry-symbols", "scripts/data/symbol-info-en.csv"),
    "openmoji": ("hfg-gmuend/openmoji", "data/openmoji.json"),
}


def icon_pins(source: IconSource | None) -> list[Pin]:
    return [find_pin("icons", *_PUBLIC[str(source)])] if source in _PUBLIC else []


def load_icons(source: IconSource, encoding: str | None = None) -> IconSet:
    if source == "toy":
        return _toy_icons()
    path = source if isinstance(source, Path) else icon_pins(source)[0].fetch()
    return _read(path, encoding, content_hash(path))


def with_icons(task: Task, source: IconSource, sequences: Literal["mixed", "pure"], encoding: str | None) -> Task:
    return IconModelling.of(task, load_icons(source, encoding).icons, sequences)


def _toy_icons() -> IconSet:
    """For two in three words of the generated language."""
    language = ToyLanguage(seeded(0, "toy"))
    words = sorted({token.word for _ in range(_TOY_SENTENCES) for token in language.utterance().tokens} - {"."})
    return IconSet(tuple(Icon(str(number), word) for number, word in enumerate(words) if number % 3), {}, ())


@functools.lru_cache(maxsize=2)
def _read(path: Path, encoding: str | None, content: str) -> IconSet:
    return read_icons(path, encoding)
