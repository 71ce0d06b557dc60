"""A dataset's sizes, labels, duplicates, overlap, vector coverage and problems."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from rich.console import Console

from deeplo.core.errors import Notice
from deeplo.core.events import Listing
from deeplo.core.examples import Corpus
from deeplo.core.needs import TARGET_SENTENCES
from deeplo.core.task import Task
from deeplo.core.vectors.table import Vectors
from deeplo.corpora.pinned import PinnedCorpus
from deeplo.datasets.dataset import Dataset
from deeplo.datasets.icon_sets import load_icons
from deeplo.datasets.noisy import load_noisy
from deeplo.datasets.problems import conflicts, duplicates, places_to_check, problems
from deeplo.formats.sentences.running_text import split_words
from deeplo.formats.tables.spreadsheet import read_sheet
from deeplo.formats.text_file import TextFile
from deeplo.report.details import listing_table
from deeplo.report.tables import UNDEFINED, Table, amount
from deeplo.report.terminal.reading import about_noisy, described
from deeplo.resources.noisy import agreement, with_noisy_labels
from deeplo.runner.icons import icon_coverage
from deeplo.tasks.language_modelling.icons import IconModelling
from deeplo.vectors.icons import about_icon_vectors, with_icon_vectors

_MOST_LABELS = 40
_MOST_PROBLEMS = 30
_COMMONEST_MISSING = 8


@dataclass(frozen=True)
class Inspection:
    """Each mapping is by role: `train`, `dev`, `test` or `unlabelled`. `overlap` counts inputs that train has too."""

    files: Mapping[str, Mapping[str, str | int]]
    counts: Mapping[str, dict[str, int]]
    labels: Mapping[str, Counter[str]]
    duplicates: Mapping[str, int]
    conflicts: Mapping[str, int]
    overlap: Mapping[str, int]
    coverage: Mapping[str, Mapping[str, Any]] | None
    noisy: Sequence[str]
    agreement: Listing | None
    icons: Sequence[Listing]
    notices: Sequence[Notice]

    def as_json(self) -> dict[str, Any]:
        return {
            "counts": self.counts,
            "labels": dict(self.labels["train"].most_common()),
            "warnings": [str(notice) for notice in self.notices],
            "files": self.files,
            "duplicates": self.duplicates,
            "conflicts": self.conflicts,
            "overlap": self.overlap,
            "coverage": self.coverage,
            "icons": {row[0]: row[1] for row in self.icons[0].rows} if self.icons else None,
            "noisy": self.agreement
            and [dict(zip(self.agreement.header, row, strict=True)) for row in self.agreement.rows],
        }


def inspect_data(task: Task, dataset: Dataset, corpora: Mapping[str, Corpus], vectors: Vectors | None) -> Inspection:
    pins = dataset.origin.pins() if isinstance(dataset, PinnedCorpus) else {}
    paths = {role: pin.cached for role, pin in pins.items()} | dataset.files()
    labelled = {role: corpus for role, corpus in corpora.items() if role not in ("unlabelled", TARGET_SENTENCES)}
    in_train = {example.input for example in corpora["train"].examples}
    noisy, train = load_noisy(dataset, task), corpora["train"].examples
    both = with_noisy_labels(train, noisy.examples(train))
    icons, icon_notices = [], []
    if dataset.icons and isinstance(task, IconModelling):
        icons, icon_notices = icon_coverage(task, train), [*load_icons(dataset.icons, dataset.encoding).notices]
        if vectors is not None:
            vectors = with_icon_vectors(vectors, task.icons)
            icon_notices += about_icon_vectors(task.icons, vectors)
    return Inspection(
        {role: _about_files(paths.get(role), corpus) for role, corpus in corpora.items()},
        {role: task.counts(corpus.examples) for role, corpus in corpora.items()},
        {role: task.label_counts(corpus.examples) for role, corpus in labelled.items()},
        {role: len(duplicates(corpus)) for role, corpus in corpora.items()},
        {role: len(conflicts(corpus)) for role, corpus in labelled.items()},
        {role: sum(e.input in in_train for e in each.examples) for role, each in corpora.items() if role != "train"},
        None if vectors is None else {role: _coverage(corpus, vectors) for role, corpus in corpora.items()},
        about_noisy(task, noisy, corpora),
        agreement(task, both, len(train)) if both else None,
        icons,
        [*problems(corpora, ("dev", "test")), *noisy.notices, *icon_notices, *places_to_check(task, corpora, paths)],
    )


def _about_files(path: Path | None, corpus: Corpus) -> dict[str, str | int]:
    facts = dict(corpus.facts)
    if several := dict.fromkeys(str(example.file) for example in corpus.examples if example.file):
        return {"path": ", ".join(several), **facts}
    if path is None or path.is_dir():
        return facts if path is None else {"path": str(path), **facts}
    if "sheet" in facts:
        lines = len(read_sheet(path, str(facts["sheet"])).rows)
    else:
        lines = sum(1 for _ in TextFile(path, str(facts.get("encoding", "utf-8"))).lines())
    return {"path": str(path), "lines": lines, **facts}


def _coverage(corpus: Corpus, vectors: Vectors) -> dict[str, Any]:
    """The shares of tokens and of distinct words that have a vector, and the commonest words that have none."""
    texts = (example.input for example in corpus.examples)
    words = Counter(word for text in texts for word in (split_words(text) if isinstance(text, str) else text))
    missing = Counter({word: count for word, count in words.items() if not vectors.covers(word)})
    return {
        "tokens": 1 - missing.total() / max(words.total(), 1),
        "types": 1 - len(missing) / max(len(words), 1),
        "missing": [word for word, _ in missing.most_common(_COMMONEST_MISSING)],
    }


def show_inspection(inspection: Inspection, console: Console) -> None:
    for role, about in inspection.files.items():
        facts = described({name: value for name, value in about.items() if name not in ("path", "lines")})
        lines = f"{about['lines']:,} lines of " if "lines" in about else ""
        place = f" from {lines}{about['path']}" if "path" in about else ""
        how = f" ({', '.join(facts)})" if facts else ""
        console.print(f"{role}: {amount(inspection.counts[role])}{place}{how}", soft_wrap=True)
    for line in inspection.noisy:
        console.print(line, soft_wrap=True)
    if any(inspection.labels.values()):
        _labels_table(inspection.labels).show(console)
    _repeats_table(inspection).show(console)
    for listing in filter(None, [inspection.agreement, *inspection.icons]):
        listing_table(asdict(listing)).show(console)
    if inspection.coverage is not None:
        rows = [
            [role, " ".join(each["missing"]), f"{each['tokens']:.1%}", f"{each['types']:.1%}"]
            for role, each in inspection.coverage.items()
        ]
        Table(["vectors", "commonest words without one", "tokens covered", "words covered"], rows, 2).show(console)
    console.print(f"\nProblems: {len(inspection.notices):,}" if inspection.notices else "\nNo problems found.")
    for notice in inspection.notices[:_MOST_PROBLEMS]:
        console.print(str(notice), soft_wrap=True)
    if len(inspection.notices) > _MOST_PROBLEMS:
        console.print(f"And {len(inspection.notices) - _MOST_PROBLEMS:,} more; --json lists all.")


def _labels_table(labels: Mapping[str, Counter[str]]) -> Table:
    names = list(dict.fromkeys(name for counts in labels.values() for name, _ in counts.most_common()))
    rows = [[name, *(f"{counts[name]:,}" for counts in labels.values())] for name in names[:_MOST_LABELS]]
    caption = f"And {len(names) - len(rows):,} rarer labels; --json lists all." if len(names) > len(rows) else ""
    return Table(["label", *labels], rows, caption=caption)


def _repeats_table(inspection: Inspection) -> Table:
    columns = (inspection.duplicates, inspection.conflicts, inspection.overlap)
    rows = [
        [role, *(f"{each[role]:,}" if role in each else UNDEFINED for each in columns)] for role in inspection.counts
    ]
    return Table(["", "duplicates", "with another label", "also in train"], rows)
