"""A dataset's sizes, labels, duplicates, overlap, vector coverage and problems."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from rich.console import Console

from deeplo.core.errors import Notice, amount
from deeplo.core.examples import Corpus
from deeplo.core.needs import TARGET_SENTENCES
from deeplo.core.task import Task
from deeplo.core.vectors.table import Vectors
from deeplo.corpora.pinned import PinnedCorpus
from deeplo.datasets.dataset import Dataset
from deeplo.datasets.problems import conflicts, duplicates, places_to_check, problems
from deeplo.datasets.resource import Details, registry
from deeplo.formats.sentences.running_text import split_words
from deeplo.formats.tables.spreadsheet import read_sheet
from deeplo.formats.text_file import TextFile
from deeplo.report.details import listing_table
from deeplo.report.tables import UNDEFINED, Table
from deeplo.report.terminal.reading import described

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
    summaries: Sequence[str]
    details: Mapping[str, Details]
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
            **{name: None for name, kind in registry().items() if kind.has_details},
            **{name: each.json for name, each in self.details.items() if each.json is not None},
        }


def inspect_data(task: Task, dataset: Dataset, corpora: Mapping[str, Corpus], vectors: Vectors | None) -> Inspection:
    pins = dataset.origin.pins() if isinstance(dataset, PinnedCorpus) else {}
    paths = {role: pin.cached for role, pin in pins.items()} | dataset.files()
    labelled = {role: corpus for role, corpus in corpora.items() if role not in ("unlabelled", TARGET_SENTENCES)}
    in_train = {example.input for example in corpora["train"].examples}
    loaded = {each.name: each.load(dataset, task) for each in dataset.given()}
    details = {name: each.details(task, corpora, vectors) for name, each in loaded.items()}
    vectors = next((each.vectors for each in details.values() if each.vectors is not None), vectors)
    notices = [notice for name in loaded for notice in (*loaded[name].notices, *details[name].notices)]
    return Inspection(
        {role: _about_files(paths.get(role), corpus) for role, corpus in corpora.items()},
        {role: task.counts(corpus.examples) for role, corpus in corpora.items()},
        {role: task.label_counts(corpus.examples) for role, corpus in labelled.items()},
        {role: len(duplicates(corpus)) for role, corpus in corpora.items()},
        {role: len(conflicts(corpus)) for role, corpus in labelled.items()},
        {role: sum(e.input in in_train for e in each.examples) for role, each in corpora.items() if role != "train"},
        None if vectors is None else {role: _coverage(corpus, vectors) for role, corpus in corpora.items()},
        [line for each in loaded.values() for line in each.summary(task, corpora)],
        details,
        [*problems(corpora, ("dev", "test")), *notices, *places_to_check(task, corpora, paths)],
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
    for line in inspection.summaries:
        console.print(line, soft_wrap=True)
    if any(inspection.labels.values()):
        _labels_table(inspection.labels).show(console)
    _repeats_table(inspection).show(console)
    for listing in (table for each in inspection.details.values() for table in each.tables):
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
