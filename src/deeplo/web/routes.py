"""The requests that the page makes. Each is a POST of one JSON object, which names the annotator."""

from pathlib import Path
from typing import Any, TypeVar

from flask import Blueprint, Response, abort, current_app, request, send_file

from deeplo.core.errors import InputError, require
from deeplo.core.examples import nfc
from deeplo.core.system.windows import shell_words
from deeplo.labelling.live.workbench import Workbench
from deeplo.web import views
from deeplo.web.editors import from_page, to_page
from deeplo.web.views import Json

T = TypeVar("T")

_LONGEST = {"annotator": 60, "text": 10_000}  # characters
_LONGEST_OTHER = 500


def routes(bench: Workbench) -> Blueprint:
    pages, label_type = Blueprint("page", __name__), bench.sources.task.label_type
    exports: list[Path] = []

    def reply(**fields: Any) -> Json:
        return {"status": views.status(bench, _annotator())} | fields

    def with_next() -> Json:
        key = bench.next_key(_annotator(), _field("tab", str))
        return reply(card=key and views.dealt_card(bench, key, _annotator()))

    @pages.get("/")
    def page() -> Response:
        return current_app.send_static_file("index.html")

    @pages.post("/api/project")
    def project() -> Json:
        with bench.current():
            return views.project(bench) | {"annotators": views.annotators(bench)}

    @pages.post("/api/status")
    def status() -> Json:
        with bench.current():
            return reply()

    @pages.post("/api/next")
    def next_example() -> Json:
        with bench.current():
            return with_next()

    @pages.post("/api/<any(answer, decide):action>")
    def answer(action: str) -> Json:
        with bench.current() as journal:
            key = _field("key", str)
            label = from_page(label_type, _field("rows", list), bench.example(key), journal.inventory)
            bench.answer(_annotator(), key, label, _field("request", str), is_decision=action == "decide")
            return reply(card=views.labelled_card(bench, key)) if action == "decide" else with_next()

    @pages.post("/api/skip")
    def skip() -> Json:
        with bench.current():
            bench.skip(_annotator(), _field("key", str), _field("request", str))
            return with_next()

    @pages.post("/api/undo")
    def undo() -> Json:
        with bench.current() as journal:
            number = _field("event", int)
            event = journal.undoable[_annotator()].get(number)
            answers = journal.answers.get(event.body["key"], ()) if event else ()
            rows = next((to_page(label_type, each.label) for each in answers if each.event.id == number), None)
            event = bench.undo(_annotator(), number, _field("request", str))
            if event.kind == "decision" or bench.sources.example(key := event.body["key"]) is None:
                return with_next() | {"undone": "decision"}
            bench.dealer.lend(key, _annotator(), _field("tab", str))
            return reply(card=views.dealt_card(bench, key, _annotator()) | {"rows": rows}, undone=event.kind)

    @pages.post("/api/note")
    def note() -> Json:
        with bench.current():
            bench.note(_annotator(), _field("key", str), _field("text", str), _field("request", str))
            return reply()

    @pages.post("/api/<any(add, rename):action>")
    def change_labels(action: str) -> Json:
        with bench.current():
            require(views.project(bench)["has_inventory"], "This task has no list of labels.", key="label")
            if action == "add":
                bench.add_label(_annotator(), _field("name", str), _field("request", str))
            else:
                bench.rename_label(_annotator(), _field("old", str), _field("name", str), _field("request", str))
            return reply()

    @pages.post("/api/list")
    def listing() -> Json:
        wanted = {name: _field(name, str) for name in ("show", "search", "label", "by")}
        with bench.current():
            return reply(**views.listing(bench, wanted, max(_field("start", int), 0)))

    @pages.post("/api/progress")
    def progress() -> Json:
        with bench.current():
            return reply(**views.progress(bench))

    @pages.post("/api/export")
    def export() -> Json:
        done = bench.export()
        exports.append(done.path.absolute())
        keys = [f"dataset.train={done.path}", *(f"dataset.{name}={value}" for name, value in done.keys.items())]
        command = shell_words(["deeplo", f"task={bench.sources.task.name}", *keys])
        return {"path": str(exports[-1]), "command": command, "warnings": list(map(str, done.notices))}

    @pages.get("/download")
    def download() -> Response:
        if not (exports and exports[-1].is_file()):
            abort(404, "Nothing has been exported yet.")
        return send_file(exports[-1], "application/octet-stream", as_attachment=True)

    @pages.errorhandler(InputError)
    @pages.errorhandler(OSError)
    def refuse(raised: InputError | OSError) -> tuple[Json, int]:
        error = raised if isinstance(raised, InputError) else InputError.from_system(raised)
        return {"error": error.as_json() | {"message": str(error)}}, 400 if error.file is None else 503

    return pages


def _field(name: str, kind: type[T]) -> T:
    body = request.get_json(silent=True)
    value = body.get(name) if isinstance(body, dict) else None
    if not isinstance(value, kind):
        raise InputError(f"The request lacks its {name}. Reload the page.", key=name)
    if isinstance(value, str):
        longest = _LONGEST.get(name, _LONGEST_OTHER)
        require(len(value) <= longest, f"The {name} is longer than {longest:,} characters. Shorten it.", key=name)
        require(value.encode(errors="replace").decode() == value, f"The {name} has a broken character.", key=name)
    return value


def _annotator() -> str:
    name = " ".join(nfc(_field("annotator", str)).split())
    require(name, "Give your name first.", key="annotator")
    return name
