"""What the page shows, as JSON. Each function is called while the workbench is held."""

import unicodedata
from collections.abc import Mapping
from typing import Any

from deeplo.core.examples import as_string, parts
from deeplo.labelling.live.learning import FEWEST_TO_SCORE, MORE_LABELS, Guess
from deeplo.labelling.live.tallies import agreement, shares
from deeplo.labelling.live.workbench import FEWEST_TO_LEARN, Workbench
from deeplo.web.editors import describe, to_page

Json = dict[str, Any]

_PAGE = 30


def project(bench: Workbench) -> Json:
    task = bench.sources.task
    about = {"file": bench.sources.path.name, "task": task.name, "model": bench.job.setup.choices["model"]}
    limits = {"fewest_to_learn": FEWEST_TO_LEARN, "fewest_to_score": FEWEST_TO_SCORE, "more_labels": MORE_LABELS}
    return about | limits | describe(task.label_type)


def status(bench: Workbench, annotator: str) -> Json:
    journal, ranking = bench.journal, bench.ranker.result
    own, task = journal.undoable[annotator], bench.sources.task
    is_editable = describe(task.label_type)["has_inventory"]
    model = {"size": ranking and ranking.size, "busy": bench.ranker.is_busy, "problem": bench.ranker.problem}
    left = len(bench.sources.places) - sum(key in bench.sources.places for key in journal.labels)
    return {
        "labels": list(journal.inventory) if is_editable else task.label_choices(journal.inventory),
        "labelled": len(journal.labels),
        "left": left,
        "yours": len(own) - len(journal.skips[annotator]),
        "skipped": len(journal.skips[annotator]),
        "disputed": len(journal.disputed),
        "undoable": next(reversed(own), None),
        "model": model,
    }


def card(bench: Workbench, key: str, guess: Guess | None = None) -> Json:
    """Describe an example without its labels, so that a second annotator is not led by the first."""
    example, label_type = bench.example(key), bench.sources.task.label_type
    choices = set(bench.sources.task.label_choices(bench.journal.inventory))
    return {
        "key": key,
        "texts": parts(example.input),
        "context": bench.sources.context(key),
        "translation": example.features.get("translation"),
        "morphemes": example.features.get("morphemes"),
        "tags_so_far": [tag if tag in choices else "" for tag in bench.sources.tags_so_far.get(key, ())],
        "line": example.line,
        "at_random": key in bench.dealer.sample,
        "guess": guess and to_page(label_type, guess.label),
        "doubtful": guess.doubtful if guess else [],
        "doubtful_by_layer": guess.by_layer if guess else {},
    }


def dealt_card(bench: Workbench, key: str, annotator: str) -> Json:
    """Show the model's guess and the annotator's own notes. Those of others could give their answers away."""
    own = (each for each in bench.journal.notes.get(key, ()) if each.annotator == annotator)
    notes = [{"by": annotator, "text": each.body["text"]} for each in own]
    return card(bench, key, bench.guesses().get(key)) | {"notes": notes}


def labelled_card(bench: Workbench, key: str, guess: Guess | None = None) -> Json:
    journal, label_type = bench.journal, bench.sources.task.label_type
    answers = [{"by": each.event.annotator, "rows": to_page(label_type, each.label)} for each in journal.standing(key)]
    notes = [{"by": each.annotator, "text": each.body["text"]} for each in journal.notes.get(key, ())]
    return card(bench, key, guess) | {
        "rows": to_page(label_type, journal.labels[key]) if key in journal.labels else None,
        "answers": answers,
        "disputed": key in journal.disputed,
        "notes": notes + ([{"by": "The model", "text": guess.reason}] if guess and guess.reason else []),
    }


def listing(bench: Workbench, wanted: Mapping[str, str], start: int) -> Json:
    """List the examples that match the page's filters: the suspects by rank, and others with the newest first."""
    journal, label_type, show = bench.journal, bench.sources.task.label_type, wanted.get("show")
    assessment = bench.assessment() if show == "suspects" else None
    suspects = assessment.suspects if assessment else {}
    skipped = [key for own in journal.skips.values() for key in own.values() if key not in journal.labels]
    if show == "suspects":
        keys = [key for key in suspects if key in journal.labels and not _is_decided(bench, key)]
    elif show == "disputed":
        keys = [key for key in journal.labels if key in journal.disputed]
    elif show == "skipped":
        keys = list(dict.fromkeys(reversed(skipped)))
    else:
        keys = list(journal.notes if show == "notes" else journal.labels)[::-1]
    if label := wanted.get("label"):
        keys = [key for key in keys if key in journal.labels and label in label_type.names(journal.labels[key])]
    if by := wanted.get("by"):
        keys = [key for key in keys if any(each.event.annotator == by for each in journal.answers.get(key, ()))]
    keys = [key for key in keys if key in journal.labels or bench.sources.example(key)]
    if words := _folded(wanted.get("search", "")):
        keys = [key for key in keys if words in _searchable(bench, key)]
    return {
        "total": len(keys),
        "cards": [labelled_card(bench, key, suspects.get(key)) for key in keys[start : start + _PAGE]],
        "busy": show == "suspects" and bench.assessor.is_busy,
        "problem": bench.assessor.problem if show == "suspects" else None,
        "annotators": annotators(bench),
    }


def progress(bench: Workbench) -> Json:
    assessment, weights = bench.assessment(), bench.dealer.weights()
    return {
        "sample": len(weights),
        "score": assessment and assessment.score,
        "busy": bench.assessor.is_busy,
        "problem": bench.assessor.problem,
        "shares": shares(bench.journal, weights),
        "agreement": agreement(bench.journal),
        "annotators": annotators(bench),
    }


def annotators(bench: Workbench) -> dict[str, int]:
    counts = {name: len(own) - len(bench.journal.skips[name]) for name, own in bench.journal.undoable.items()}
    return {name: count for name, count in counts.items() if count}


def _is_decided(bench: Workbench, key: str) -> bool:
    return any(each.event.kind == "decision" for each in bench.journal.answers.get(key, ()))


def _searchable(bench: Workbench, key: str) -> str:
    journal, label_type = bench.journal, bench.sources.task.label_type
    rows = to_page(label_type, journal.labels[key]) if key in journal.labels else []
    notes = (each.body["text"] for each in journal.notes.get(key, ()))
    return _folded("\n".join([as_string(bench.example(key).input), *map(" ".join, rows), *notes]))


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text.strip().casefold())
