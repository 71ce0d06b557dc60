"""`deeplo label`: label in the browser, with a model that learns meanwhile."""

import gc
import json
import sys
import threading
import webbrowser
from contextlib import closing, suppress
from dataclasses import dataclass, fields

from deeplo.cli.command import Command, Outcome
from deeplo.cli.own_file import OwnFile
from deeplo.config.arguments import split_argument
from deeplo.config.build import build
from deeplo.core.errors import InputError, Interrupted, require
from deeplo.core.learner import Offers
from deeplo.labelling.batch_files import has_batches
from deeplo.labelling.live.sources import Sources
from deeplo.labelling.live.workbench import Settings, Workbench
from deeplo.report.console import Messages
from deeplo.strategies.active.queries import Query
from deeplo.web.server import LOOPBACK, Server

_EXAMPLE = "deeplo label task=ner dataset.train=FILE dataset.unlabelled=FILE"


@dataclass(frozen=True, kw_only=True)
class Keys(Settings):
    """The command's own keys."""

    host: str = LOOPBACK
    port: int | None = None
    open: bool = True

    def __post_init__(self) -> None:
        super().__post_init__()
        require(0 <= (self.port or 0) < 2**16, "port is a number from 0 to 65535.", key="port")
        require(self.host, "host is empty. Leave it out to serve this computer alone.", key="host")


_OWN_KEYS = tuple(field.name for field in fields(Keys))


def run(command: Command) -> Outcome:
    messages = Messages()
    workbench, keys = open_workbench(command, messages)
    with closing(workbench), closing(Server(workbench, keys.host, keys.port)) as server:
        gc.freeze()  # or else a collection that walks a large pool would now and then hold up an answer
        if keys.host not in (LOOPBACK, "localhost"):
            messages.warn("Anyone on your network who has the address can read and label. Nothing is encrypted.")
        try:
            print(f"Label at {server.url}")
            print(f"Each answer is saved at once in {workbench.ledger.project.path}. Ctrl-C stops.", flush=True)
            if command.wants_json:
                print(json.dumps({"url": server.url}), file=sys.__stdout__, flush=True)
            if keys.open:
                threading.Thread(target=webbrowser.open, args=[server.url], daemon=True).start()
            server.wait()
        except Interrupted as interruption:
            print("Stopped. To go on, or to export, repeat the command.")
            return Outcome({}, interruption.status)
    return Outcome({})


def open_workbench(command: Command, messages: Messages) -> tuple[Workbench, Keys]:
    given = dict(split_argument(argument)[1:] for argument in command.arguments)
    require(not command.multirun, "label opens one page. Leave out -m.")
    for key in ("experiment", "dry_run", "dataset", "dataset.size", "dataset.folds", "dataset.dev", "dataset.test"):
        require(key not in given, f"label works on all of your own files, and has no use for {key}. Drop it.", key=key)
    require(given.get("strategy") != "active", "label chooses examples itself. Drop strategy, and set query=.")
    require(given.keys() & {"dataset.train", "dataset.unlabelled"}, f"Give your files: {_EXAMPLE}.", "dataset.train")
    keys = build({key: _value(key, given[key]) for key in _OWN_KEYS if key in given}, "", Keys)

    arguments = [argument for argument in command.arguments if split_argument(argument)[1] not in _OWN_KEYS]
    if "dataset.train" not in given:
        arguments.append(f"dataset.train={given['dataset.unlabelled']}")
    own = OwnFile.planned(command, arguments, _EXAMPLE)
    plan, components, job = own.plan, own.components, own.plan.jobs[0]
    task, offers = components.task, components.check()
    require(has_batches(task), f"The page has no editor for task={task.name}. Use `deeplo predict`.", key="task")
    assert isinstance(offers, Offers)
    if refusal := Query(keys.query, task.label_type).refusal(offers):
        raise InputError(f"model={job.setup.choices['model']} {refusal.reason}.", key="query")

    sources = Sources.read(task, components.dataset)
    workbench = Workbench(job, sources, own.ledger, keys)
    for warning in (*plan.notes, *sources.notices):
        messages.warn(warning)
    journal = workbench.journal
    if strays := sum(sources.example(key) is None for key in journal.labels):
        kept = f"Earlier answers about texts that these files lack are kept and exported: {strays:,}."
        messages.warn(f"{kept} To start a new project, give another folder as out.")
    left = len(sources.places.keys() - journal.labels.keys())
    messages.say(f"Examples with a label: {len(journal.labels):,}. Without one: {left:,}.")
    return workbench, keys


def _value(key: str, text: str) -> object:
    """Read a number or a truth value where the key takes one."""
    if key in ("random_share", "overlap", "port", "open"):
        with suppress(ValueError):
            return json.loads(text.lower() if text[:1] != "." else f"0{text}")
    return text
