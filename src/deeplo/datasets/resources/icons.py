"""What `dataset.icons` selects: a public icon set, or a file."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from deeplo.core.events import Event
from deeplo.core.examples import Example
from deeplo.core.learner import seeded
from deeplo.core.model import Model
from deeplo.core.needs import ICONS
from deeplo.core.system.files import content_hash
from deeplo.core.task import Task
from deeplo.core.vectors.table import Vectors
from deeplo.datasets.dataset import Dataset
from deeplo.datasets.downloads import Pin, find_pin
from deeplo.datasets.resource import Corpora, Details, Loaded, Resource
from deeplo.datasets.toy_language import ToyLanguage
from deeplo.resources.icon_table import IconSet, read_icons
from deeplo.resources.icon_vectors import about_icon_vectors, with_icon_vectors
from deeplo.resources.icons import Icon
from deeplo.tasks.language_modelling.icon_listings import icon_coverage, sample_predictions
from deeplo.tasks.language_modelling.icons import IconModelling

IconSource = Literal["bliss", "mulberry", "openmoji", "toy"] | Path

_TOY_SENTENCES = 100
_PUBLIC = {
    "bliss": ("inclusive-design/adaptive-palette", "public/data/bliss_symbol_explanations.json"),
    "mulberry": ("mulberrysymbols/mulberry-symbols", "scripts/data/symbol-info-en.csv"),
    "openmoji": ("hfg-gmuend/openmoji", "data/openmoji.json"),
}


@dataclass(frozen=True, kw_only=True)
class Icons(Resource):
    """An icon set turns language modelling into `IconModelling`. The resource's value is the icons."""

    name = ICONS
    advice = "an icon set, such as dataset.icons=bliss"
    kinds = ("language_modelling",)
    has_details = True

    icons: IconSource | None = None
    icon_sequences: Literal["mixed", "pure"] = "mixed"

    def pins(self, dataset: Dataset) -> list[Pin]:
        return [find_pin("icons", *_PUBLIC[str(self.icons)])] if self.icons in _PUBLIC else []

    def task_for(self, dataset: Dataset, task: Task) -> IconModelling:
        return IconModelling.of(task, self.icon_set(dataset).icons, self.icon_sequences)

    def icon_set(self, dataset: Dataset) -> IconSet:
        if self.icons == "toy":
            return _toy_icons()
        path = self.icons if isinstance(self.icons, Path) else self.pins(dataset)[0].fetch()
        return _read(path, dataset.encoding, content_hash(path))

    def load(self, dataset: Dataset, task: Task) -> Loaded:
        icon_set = self.icon_set(dataset)
        posed = task if isinstance(task, IconModelling) else self.task_for(dataset, task)
        return _LoadedIcons({ICONS: icon_set.icons}, notices=icon_set.notices, task=posed, pictures=icon_set.pictures)


@dataclass(frozen=True, kw_only=True)
class _LoadedIcons(Loaded):
    task: IconModelling
    pictures: Mapping[str, Path | str]

    def details(self, task: Task, corpora: Corpora, vectors: Vectors | None) -> Details:
        tables = icon_coverage(self.task, corpora["train"].examples)
        vectors = None if vectors is None else with_icon_vectors(vectors, self.task.icons)
        notices = [] if vectors is None else [*about_icon_vectors(self.task.icons, vectors)]
        return Details({row[0]: row[1] for row in tables[0].rows}, tables, notices, vectors)

    def findings(self, train: Sequence[Example], model: Model, scored: Mapping[str, Sequence[Example]]) -> list[Event]:
        examples = scored.get("dev") or scored.get("test")
        samples = [sample_predictions(self.task, model, examples, self.pictures)] if examples else []
        return [*icon_coverage(self.task, train), *samples]


def _toy_icons() -> IconSet:
    """Make an icon for two in three words of the generated language."""
    language = ToyLanguage(seeded(0, "toy"))
    words = sorted({token.word for _ in range(_TOY_SENTENCES) for token in language.utterance().tokens} - {"."})
    return IconSet(tuple(Icon(str(number), word) for number, word in enumerate(words) if number % 3), {}, ())


@functools.lru_cache(maxsize=2)
def _read(path: Path, encoding: str | None, content: str) -> IconSet:
    return read_icons(path, encoding)
