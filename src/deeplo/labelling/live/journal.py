"""The state of the labelling, found by replaying the project's history over the labels of the user's file."""

from collections import defaultdict
from dataclasses import replace
from itertools import dropwhile
from typing import NamedTuple

from deeplo.core.examples import MAIN, Example, Label
from deeplo.labelling.live.sources import Sources
from deeplo.store.project import Event, Project

_KINDS = ("answer", "decision", "skip", "undo", "note", "add", "rename")


class Answer(NamedTuple):
    """A label that someone gave, with the event that records it.

    An `answer` is one annotator's own opinion of an unlabelled example. A `decision` corrects a label or settles a
    disagreement, and overrules whatever came before it.
    """

    event: Event
    label: Label


class Journal:
    """`labels` has each example's current label, in the order of labelling. A `disputed` one has its first answer.

    `through` is the last event that the user's file includes, if it is an export. `version` changes with the labels.
    """

    def __init__(self, project: Project, corpus: int, sources: Sources, through: int) -> None:
        self.project, self.corpus, self.sources, self.through = project, corpus, sources, through
        self._type = sources.task.label_type
        self._in_file = {key: example.label for key, example in sources.labelled.items()}
        self.labels: dict[str, Label] = dict(self._in_file)
        self.inventory = dict.fromkeys(sorted(sources.task.label_counts(sources.labelled.values())))
        self.answers: dict[str, list[Answer]] = {}
        self.disputed: set[str] = set()
        self.skips: defaultdict[str, dict[int, str]] = defaultdict(dict)
        self.notes: defaultdict[str, list[Event]] = defaultdict(list)
        self.undoable: defaultdict[str, dict[int, Event]] = defaultdict(dict)
        self.last = self.version = self.renames = 0
        self.catch_up()

    def catch_up(self) -> None:
        """Take in what has been added since the last call, by this process or by any other."""
        for event in self.project.events(_KINDS, self.last):
            if event.corpus == self.corpus:
                self._apply(event)
            self.last = event.id

    def example(self, key: str) -> Example | None:
        """Return an example with its current label, if it has one. An answer outlives its row in the user's files."""
        example = self.sources.example(key)
        if example is None and self.answers.get(key):
            example = self.sources.task.example(key, self.answers[key][0].event.body["input"])
        return example and replace(example, id=key, labels={MAIN: self.labels[key]} if key in self.labels else {})

    def standing(self, key: str) -> list[Answer]:
        """Return the answers that count: the last decision, and each annotator's last answer since.

        A label that the user has typed into their file since is newer than the answers, and overrules them.
        """
        answers = self.answers.get(key, [])
        if (row := self.sources.labelled.get(key)) is not None:
            answers = list(dropwhile(lambda answer: not self._replaces(answer.event, row.label), answers))
        start = max((place for place, each in enumerate(answers) if each.event.kind == "decision"), default=0)
        return list({answer.event.annotator: answer for answer in answers[start:]}.values())

    def opinions(self, key: str) -> dict[str, Answer]:
        """Return each annotator's own last answer, whatever was decided later."""
        return {each.event.annotator: each for each in self.answers.get(key, ()) if each.event.kind == "answer"}

    def sample(self) -> list[str]:
        """List the labelled examples that were drawn at random."""
        opinions = ((key, self.opinions(key).values()) for key in self.answers)
        return [key for key, own in opinions if any(each.event.body["at_random"] for each in own)]

    def _replaces(self, event: Event, label: Label) -> bool:
        was = event.body["was"]
        return event.id > self.through and was is not None and self._type.from_json(was) == label

    def _apply(self, event: Event) -> None:
        body = event.body
        if event.kind in ("answer", "decision"):
            label = self._type.from_json(body["label"])
            self.answers.setdefault(body["key"], []).append(Answer(event, label))
            self.inventory |= dict.fromkeys(self._type.names(label))
            self.undoable[event.annotator][event.id] = event
            self._update(body["key"])
        elif event.kind == "skip":
            self.skips[event.annotator][event.id] = body["key"]
            self.undoable[event.annotator][event.id] = event
        elif event.kind == "undo":
            self._undo(event.annotator, body["event"])
        elif event.kind == "note":
            self.notes[body["key"]].append(event)
        elif event.kind == "add":
            self.inventory[body["name"]] = None
        else:
            self._rename(body["old"], body["new"], reaches_file=event.id > self.through)

    def _undo(self, annotator: str, number: int) -> None:
        undone = self.undoable[annotator].pop(number, None)
        if undone is not None and self.skips[annotator].pop(number, None) is None:
            key = undone.body["key"]
            self.answers[key] = [answer for answer in self.answers[key] if answer.event.id != number]
            self._update(key)

    def _rename(self, old: str, new: str, reaches_file: bool) -> None:
        renamed = self._type.renamed
        if reaches_file:
            self._in_file = {key: renamed(label, old, new) for key, label in self._in_file.items()}
        for answers in self.answers.values():
            answers[:] = [answer._replace(label=renamed(answer.label, old, new)) for answer in answers]
        for key in list(self.labels):
            self._update(key)
        self.inventory = dict.fromkeys(new if name == old else name for name in self.inventory)
        self.inventory |= dict.fromkeys(name for label in self._in_file.values() for name in self._type.names(label))
        self.renames += 1

    def _update(self, key: str) -> None:
        given = [answer.label for answer in self.standing(key)]
        if given or key in self._in_file:
            self.labels[key] = given[0] if given else self._in_file[key]
        else:
            self.labels.pop(key, None)
        self.disputed.discard(key)
        if len(set(given)) > 1:
            self.disputed.add(key)
        self.version += 1
