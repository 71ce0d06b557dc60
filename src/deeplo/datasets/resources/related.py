"""Labels of the same kind from other languages or domains."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, Self

from deeplo.core.errors import InputError, Notice, amount, nearest_choices, require
from deeplo.core.events import Event, Listing
from deeplo.core.examples import Example, as_string
from deeplo.core.learner import Data, Offers
from deeplo.core.model import Model
from deeplo.core.needs import RELATED
from deeplo.core.read_options import ReadOptions
from deeplo.core.task import Task
from deeplo.core.vectors.table import Vectors
from deeplo.datasets import ud_sample
from deeplo.datasets.dataset import SPLITS, Dataset
from deeplo.datasets.downloads import Pin
from deeplo.datasets.resource import Corpora, Details, Loaded, Regroup, Resource
from deeplo.datasets.user_files import read_role
from deeplo.resources.related import COLLECTION, NO_SHARED_LABEL, by_collection

UD_TASKS = ("pos", "treebank")
NONCOMMERCIAL = "noncommercial"
_CLOSED_KINDS = ("tagging", "classification", "multilabel")
_KEY = f"dataset.{RELATED}"


@dataclass(frozen=True, kw_only=True)
class Related(Resource):
    """Its value maps the name of each source, a file or a treebank, to its examples. They are never scored."""

    name = RELATED
    advice = "labels from other languages or domains: give dataset.related"
    stands_in_for_train = True

    related: Literal["ud"] | Path | tuple[Literal["ud"] | Path, ...] | None = None
    related_without: str | tuple[str, ...] = ()

    def __post_init__(self) -> None:
        require(self.related != (), "related is an empty list. Give files, or ud.", key=RELATED)
        languages = {NONCOMMERCIAL, *map(ud_sample.language_of, ud_sample.LICENCES)}
        for language in sorted(self._without - languages):
            message = f"related_without has {language}, which the sample lacks. {nearest_choices(language, languages)}"
            raise InputError(message, key="related_without")

    @property
    def _given(self) -> list[str | Path]:
        given = self.related if isinstance(self.related, tuple) else filter(None, [self.related])
        return list(dict.fromkeys("ud" if _names_the_sample(each) else each for each in given))

    @property
    def has_ud(self) -> bool:
        return "ud" in self._given

    @property
    def _without(self) -> set[str]:
        names = [self.related_without] if isinstance(self.related_without, str) else self.related_without
        return set(map(ud_sample.language_of, names))

    def require_fit_for(self, dataset: Dataset, task: Task) -> None:
        message = f"{_KEY}=ud has labels for {' and '.join(UD_TASKS)}, not for task={task.name}. Give files instead."
        require(not self.has_ud or task.name in UD_TASKS, message, key=_KEY)

    def usage(self, dataset: Dataset, offers: Offers, has_vectors: bool) -> Mapping[str, bool]:
        return {RELATED: RELATED in offers.uses_resources}

    def files(self) -> list[Path]:
        return [path for path in self._given if isinstance(path, Path)]

    def pins(self, dataset: Dataset) -> Iterable[Pin]:
        return map(ud_sample.pin_of, self._treebanks(dataset))

    def _treebanks(self, dataset: Dataset) -> list[str]:
        """A named dataset's own language is left out, so that its scores show what other languages give."""
        without = self._without | {ud_sample.language_of(pin.repository) for pin in dataset.pins()}
        return [
            name
            for name, licence in ud_sample.LICENCES.items()
            if self.has_ud and ud_sample.language_of(name) not in without
            if not (NONCOMMERCIAL in without and "-NC-" in licence)
        ]

    def load_for(self, dataset: Dataset, task: Task, offers: Offers, has_vectors: bool) -> Loaded:
        return self.load(dataset, task) if RELATED in offers.uses_resources else Loaded()

    def load(self, dataset: Dataset, task: Task) -> Loaded:
        corpora, treebanks = dataset.load(task), self._treebanks(dataset)
        options = replace(dataset.read_options(), images=None)
        files = {name: read_role(task, (path,), options, RELATED) for name, path in _named(self.files()).items()}
        read = files | {name: task.read(ud_sample.sample_file(name), ReadOptions(), name) for name in treebanks}
        if not dataset.exact_labels:  # so that a class which a source spells otherwise is still the user's class
            read = {name: task.harmonised({**corpora, RELATED: each})[RELATED] for name, each in read.items()}
        sources = {}
        for names, roles, collection in ((files, SPLITS, None), (treebanks, corpora, "ud")):
            own = (example for role in roles if names and role in corpora for example in corpora[role].examples)
            taken = {text for example in own for text in _texts(example, task)}
            for name in names:
                kept = (example for example in read[name].examples if taken.isdisjoint(_texts(example, task)))
                sources[name] = [_of_source(example, name, collection) for example in kept]
        notices = [notice for name in files for notice in read[name].notices]
        if copies := sum(len(read[name].examples) - len(sources[name]) for name in read):
            notices.append(Notice(f"{copies:,} examples of {_KEY} are also in your own files, and are left out."))
        usable, strangers = _without_strangers(_not_empty(sources), task, corpora["train"].examples)
        return _Sources(sources=usable, notices=[*notices, *strangers])


@dataclass(frozen=True, kw_only=True)
class _Sources(Loaded):
    sources: Mapping[str, Sequence[Example]]

    def summary(self, task: Task, corpora: Corpora) -> Sequence[str]:
        lines = []
        for collection, sources in by_collection(self.sources).items():
            size = amount(task.counts([example for source in sources.values() for example in source]))
            if collection is None:
                lines.append(f"Read related data: {size} ({', '.join(sources)}).")
                continue
            by_licence = defaultdict(list)
            for name in sources:
                by_licence[ud_sample.LICENCES[name]].append(name)
            lines.append(f"Read related data: {size} of {len(sources)} treebanks. {ud_sample.CREDIT} Their licences:")
            lines += (f"  {licence}: {', '.join(names)}" for licence, names in sorted(by_licence.items()))
        return lines

    def details(self, task: Task, corpora: Corpora, vectors: Vectors | None) -> Details:
        own = task.label_counts(corpora["train"].examples).keys()
        rows = [
            (name, amount(task.counts(source)), ", ".join(sorted(task.label_counts(source).keys() - own)))
            for name, source in self.sources.items()
        ]
        return Details(tables=[Listing("Related data", ("source", "size", "labels that train lacks"), rows)])

    def findings(self, train: Sequence[Example], model: Model, scored: Mapping[str, Sequence[Example]]) -> list[Event]:
        """Keep the credit and the licences with the run, since they may bind its model."""
        rows = [(name, ud_sample.LICENCES[name]) for name in by_collection(self.sources).get("ud", ())]
        return [Listing("Licences of the related data", ("treebank", "licence"), rows, ud_sample.CREDIT)] * bool(rows)

    def regrouped(self, regroup: Regroup) -> Self:
        """Near-duplicates of any labelled text are dropped, so that all folds have the same sources."""
        distinct = {
            name: [old for old, new in zip(source, regroup(source), strict=True) if old.group == new.group]
            for name, source in self.sources.items()
        }
        return replace(self, sources=_not_empty(distinct))

    def add_to(self, data: Data, held_out: frozenset[str]) -> Data:
        return replace(data, resources={**data.resources, RELATED: self.sources})


def _names_the_sample(given: str | Path) -> bool:
    """`UD` in capitals arrives as a path, and so does `ud` beside a folder of that name."""
    return str(given).lower() == "ud" and not (isinstance(given, Path) and given.is_file())


def _without_strangers(
    sources: Mapping[str, Sequence[Example]], task: Task, train: Sequence[Example]
) -> tuple[Mapping[str, Sequence[Example]], list[Notice]]:
    """Leave out the sources that have none of train's labels, and say which."""
    if task.kind not in _CLOSED_KINDS or not (own := task.label_counts(train).keys()):
        return sources, []
    labels = {name: task.label_counts(source) for name, source in sources.items()}
    kept = {name: source for name, source in sources.items() if not own.isdisjoint(labels[name])}
    require(kept, NO_SHARED_LABEL, key=_KEY)
    return kept, [
        Notice(f"{name} has none of train's labels, and is left out. It has: {', '.join(sorted(has)[:5]) or 'none'}.")
        for name, has in labels.items()
        if name not in kept
    ]


def _not_empty(sources: Mapping[str, Sequence[Example]]) -> dict[str, Sequence[Example]]:
    require(any(sources.values()), f"Every example of {_KEY} is also in your own files. Give other text.", key=_KEY)
    return {name: source for name, source in sources.items() if source}


def _texts(example: Example, task: Task) -> list[str]:
    """Return what makes an example a copy, whatever its case and spacing. In translation, either side does."""
    sides = [example.input, *(example.labels.values() if task.kind == "translation" else ())]
    return ["".join(as_string(side).casefold().split()) for side in sides]


def _of_source(example: Example, name: str, collection: str | None) -> Example:
    features = {**example.features, COLLECTION: collection} if collection else example.features
    return replace(example, id=f"{RELATED}:{name}:{example.id}", document=None, features=features)


def _named(paths: Sequence[Path]) -> dict[str, Path]:
    """Name each file by the shortest end of its path that tells the files apart, such as `hau/train.txt`."""
    for depth in range(1, max([1, *(len(path.parts) for path in paths)]) + 1):
        if len(named := {Path(*path.parts[-depth:]).as_posix(): path for path in paths}) == len(paths):
            break
    return named
