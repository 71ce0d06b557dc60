"""Which examples were put before an annotator at random, and which a model chose."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from deeplo.store.project import Event, Project


class Draws:
    """Reads that record from the project `OUT/project.sqlite`, and from the text files under `OUT/batches`."""

    def __init__(self, out: Path) -> None:
        self.out = out
        self.project = Project(out / "project.sqlite")
        self.folder = out / "batches"

    def in_batches(self, task: str) -> set[str]:
        return {key for path in self.folder.glob(f"*.{task}.txt") for key in path.read_text("utf-8").split()}

    def suggested(self, task: str) -> set[str]:
        """Return the keys of the examples that are in a batch, or that were answered on the labelling page."""
        return self.in_batches(task) | self._answered(task).keys()

    def drawn_at_random(self, task: str) -> set[str]:
        """Return the keys of the examples that chance alone put in a batch or on the page."""
        drawn = {key for batch in self._batches(task) for key in batch["at_random"]}
        return drawn | {key for key, is_random in self._answered(task).items() if is_random}

    def chosen(self, task: str) -> set[str]:
        """Return the keys of the examples that were suggested, and not drawn at random."""
        every = self.suggested(task).union(*(batch["keys"] for batch in self._batches(task)))
        return every - self.drawn_at_random(task)

    def drawn_from_fewer(self, task: str, texts: float) -> set[str]:
        """Return the keys that were last drawn for a batch when the corpus had fewer different texts."""
        sizes = {key: batch.get("texts") or texts for batch in self._batches(task) for key in batch["at_random"]}
        return {key for key, size in sizes.items() if size < texts}

    def times(self, task: str) -> tuple[dict[str, float], float]:
        """Say when each example left the pool, as the number of an event, and give a time after every batch.

        An example that the user labelled unasked left it just after the last batch that found it unlabelled.
        """
        times, latest = dict.fromkeys(self.in_batches(task), 0.0), 0.0
        for event in self.project.events(["batch"]):
            if event.body["task"] == task:
                times = dict.fromkeys(event.body.get("labelled", ()), latest) | times
                times |= dict.fromkeys(event.body["keys"], event.id)
                latest = event.id + 0.5 if "labelled" in event.body else latest
        return times | {each.body["key"]: each.id for each in self._answers(task)}, latest

    def _batches(self, task: str) -> list[Mapping[str, Any]]:
        return [event.body for event in self.project.events(["batch"]) if event.body["task"] == task]

    def _answered(self, task: str) -> dict[str, bool]:
        """Say, of each unlabelled example that was answered on the page, whether it was drawn at random."""
        return {each.body["key"]: each.body["at_random"] for each in self._answers(task)}

    def _answers(self, task: str) -> list[Event]:
        events = self.project.events(["corpus", "answer", "undo"])
        corpora = {event.id for event in events if event.kind == "corpus" and event.body["task"] == task}
        undone = {event.body["event"] for event in events if event.kind == "undo"}
        answers = (each for each in events if each.kind == "answer" and each.corpus in corpora)
        return [each for each in answers if each.id not in undone]
