"""All that annotators can do on the labelling page, without anything of the web."""

import threading
import unicodedata
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from deeplo.core.errors import InputError, quoted, require
from deeplo.core.examples import Example, Label, nfc
from deeplo.core.labels.sets import SPELLINGS_OF_NO_LABELS
from deeplo.core.learner import seeded
from deeplo.labelling.ledger import Ledger
from deeplo.labelling.live.background import Background, Call
from deeplo.labelling.live.dealer import Dealer
from deeplo.labelling.live.export import Changes, Exported, export
from deeplo.labelling.live.journal import Journal
from deeplo.labelling.live.learning import Assessment, Guess, Ranking, Snapshot, first_ranking
from deeplo.labelling.live.sources import Sources
from deeplo.runner.job import Job
from deeplo.store.project import Event
from deeplo.strategies.active.queries import QueryName
from deeplo.tasks.labels import class_key, require_single_labels

FEWEST_TO_LEARN = 6
_FEWEST_TO_CLUSTER = 100
_LONGEST_NAME = 100


@dataclass(frozen=True, kw_only=True)
class Settings:
    """`random_share` of the examples are drawn at random, and `overlap` is the share that go to two annotators."""

    random_share: float = 0.2
    overlap: float = 0.1
    query: QueryName = "diverse"
    output: Path | None = None

    def __post_init__(self) -> None:
        for key in ("random_share", "overlap"):
            require(0 <= getattr(self, key) <= 1, f"{key} is a share, from 0 to 1, such as 0.2.", key=key)


class Workbench:
    """Any thread may use it, inside `with workbench.current()`. `export` and `close` are called outside that."""

    def __init__(self, job: Job, sources: Sources, ledger: Ledger, settings: Settings) -> None:
        self.job, self.sources, self.ledger, self.settings = job, sources, ledger, settings
        file = ledger.describe(sources.path, sources.task.name)
        self.journal = Journal(ledger.project, ledger.corpus_number(file), sources, file.through)
        self.dealer = Dealer(self.journal, settings.random_share, settings.overlap, job.seed)
        self._lock = threading.Lock()
        self.ranker = Background(self._ranking_call)
        self.assessor = Background(self._assessment_call)

    @contextmanager
    def current(self) -> Iterator[Journal]:
        """Hold the journal, brought up to date. Afterwards the model starts to learn from whatever is new."""
        with self._lock:
            self.journal.catch_up()
            yield self.journal
            self.ranker.refresh(self.journal.version)

    def guesses(self) -> Mapping[str, Guess]:
        ranking = self.ranker.result
        return ranking.guesses if ranking and ranking.renames == self.journal.renames else {}

    def assessment(self) -> Assessment | None:
        """Return the last assessment, and start another if the labels have changed."""
        self.assessor.refresh(self.journal.version)
        found = self.assessor.result
        return found if found and found.renames == self.journal.renames else None

    def next_key(self, annotator: str, tab: str) -> str | None:
        ranking = self.ranker.result
        order = self.guesses() or (ranking.centres if ranking else ())
        return self.dealer.deal(annotator, tab, order, self.ledger.in_batches(self.sources.task.name))

    def example(self, key: str) -> Example:
        if (example := self.journal.example(key)) is None:
            raise InputError("This example is not in the files that are open now. Reload the page.", key="key")
        return example

    def answer(self, annotator: str, key: str, label: Label, request: str, is_decision: bool) -> None:
        """Store a label. With `is_decision` it overrules the example's earlier labels, if it has any."""
        task, example, row = self.sources.task, self.example(key), self.sources.labelled.get(key)
        label = task.example(key, example.input, label).label
        labels = {"label": task.label_type.to_json(label), "was": row and task.label_type.to_json(row.label)}
        body = {"key": key, "input": example.input} | labels
        if is_decision and key in self.journal.labels:
            self._record("decision", body, annotator, request)
        else:
            self._record("answer", body | {"at_random": key in self.dealer.sample}, annotator, request)

    def skip(self, annotator: str, key: str, request: str) -> None:
        self._record("skip", {"key": self.example(key).id}, annotator, request)

    def note(self, annotator: str, key: str, text: str, request: str) -> None:
        self._record("note", {"key": self.example(key).id, "text": text}, annotator, request)

    def undo(self, annotator: str, number: int, request: str) -> Event:
        """Take back one of the annotator's own answers or skips, and return it. The history keeps both."""
        undone = self.journal.undoable[annotator].get(number)
        if undone is None:
            raise InputError("That was undone already, perhaps in another tab.", key="event")
        self._record("undo", {"event": number}, annotator, request)
        return undone

    def add_label(self, annotator: str, name: str, request: str) -> None:
        self._record("add", {"name": self._checked(name, None)}, annotator, request)

    def rename_label(self, annotator: str, old: str, new: str, request: str) -> None:
        """Giving a label the name of another merges the two."""
        require(old in self.journal.inventory, f"There is no label {quoted(old)} any more.", key="label")
        self._record("rename", {"old": old, "new": self._checked(new, old)}, annotator, request)

    def export(self) -> Exported:
        with self.current() as journal:
            changes = Changes.of(journal)
        return export(self.sources, changes, self.ledger, self.settings.output)

    def close(self) -> None:
        self.ranker.close()
        self.assessor.close()

    def _record(self, kind: str, body: Mapping[str, Any], annotator: str, request: str) -> None:
        self.ledger.project.append(Event(kind, body, self.journal.corpus, annotator, request))
        self.journal.catch_up()

    def _checked(self, name: str, old: str | None) -> str:
        """Refuse a name that would not be read back from the export as a label of its own."""
        name = nfc(name).strip()
        is_plain = 0 < len(name) <= _LONGEST_NAME and "Cc" not in map(unicodedata.category, name)
        require(is_plain, f"A label's name is one line of 1 to {_LONGEST_NAME} characters.", key="label")
        if self.sources.task.label_type.per_token:
            require(len(name.split()) == 1, "A tag cannot have a space in it. Use _ instead.", key="label")
        else:
            require(not {*name} & {*";|"}, "Files separate labels by ; and |, so a name cannot have one.", key="label")
            self._require_distinct(name, [each for each in self.journal.inventory if each not in (old, name)])
        return name

    def _require_distinct(self, name: str, others: list[str]) -> None:
        is_set = self.sources.task.label_type.name == "set"
        means_none = is_set and name.casefold() in SPELLINGS_OF_NO_LABELS
        require(not means_none, f"In a file, {quoted(name)} means no label. Choose None of these.", key="label")
        if self.sources.dataset.exact_labels:
            return
        if twin := next((each for each in others if class_key(each) == class_key(name)), None):
            raise InputError(f"{quoted(twin)} is a label already. Use it, or a name that differs more.", key="label")
        try:
            require_single_labels({} if is_set else dict.fromkeys([name, *others], 0), self.sources.path)
        except InputError:
            message = f"With {quoted(name)}, one label would read as a list of others, and each text takes only one."
            raise InputError(f"{message} Choose another name, or use task=multilabel.", key="label") from None

    def _snapshot(self) -> Snapshot | None:
        """The user's own rows are shuffled, since a file may be sorted by label and the curve starts with them."""
        journal = self.journal
        if len(journal.labels) < FEWEST_TO_LEARN or len(set(journal.labels.values())) < 2:
            return None
        own = [key for key in self.sources.labelled if key not in journal.answers]
        seeded(self.job.seed, "order").shuffle(own)
        keys = dict.fromkeys([*own, *journal.labels])
        labelled = list(map(self.example, keys))
        config, candidates = self.job.setup.config, self.dealer.candidates()
        return Snapshot(config, self.sources.task, self.job.seed, labelled, candidates, journal.renames)

    def _ranking_call(self) -> Call[Ranking] | None:
        with self._lock:
            if snapshot := self._snapshot():
                return partial(snapshot.rank, self.settings.query) if snapshot.candidates else None
            candidates = [] if self.settings.query == "random" else self.dealer.first_candidates()
        return partial(first_ranking, candidates, self.job.seed) if len(candidates) >= _FEWEST_TO_CLUSTER else None

    def _assessment_call(self) -> Call[Assessment] | None:
        with self._lock:
            snapshot = self._snapshot()
            return partial(snapshot.assess, self.dealer.weights()) if snapshot else None
