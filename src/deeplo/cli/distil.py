"""`deeplo distil`: have a kept model teach a small, fast one."""

from collections.abc import Mapping, Set
from dataclasses import replace
from functools import partial
from pathlib import Path

from deeplo.api.predictor import model_folder
from deeplo.api.sweeping import run_sweep
from deeplo.cli.command import Command, Outcome
from deeplo.cli.keys import GROUPS, number_or_text, result_of_run
from deeplo.cli.report import present
from deeplo.config.arguments import split_argument
from deeplo.config.build import typed
from deeplo.config.compose import Configs
from deeplo.core.errors import InputError, require, require_at_least
from deeplo.core.needs import POOL
from deeplo.core.system.files import hash_of
from deeplo.report.console import how_to_predict
from deeplo.runner.distillation import KINDS, DistilRequest
from deeplo.runner.job import Components, Job
from deeplo.runner.plan import Plan, make_plan
from deeplo.runner.sweep import Sweep
from deeplo.runner.teacher import Teacher
from deeplo.store.runs import Result

_EXAMPLE = "deeplo distil run=PATH input=raw.txt"
_FOLDS = 5
_SCORING_KEYS = ("dataset.test", "dataset.folds", "seed", "out")

Words = dict[str, str]
"""A command's `key=value` words, by their keys."""


def run(command: Command) -> Outcome:
    given = {split_argument(word)[1]: word for word in command.arguments}
    own = {key: split_argument(given.pop(key))[2] for key in ("run", "input", "size") if key in given}
    require("run" in own, f"Say which model teaches: {_EXAMPLE}.", key="run")
    require(not command.multirun, "distil fits one model. Leave out -m.")
    for key in ("task", "experiment", "dry_run", "save_model"):
        require(key not in given, f"distil has no use for {key}. Leave it out.", key=key)
    folder = model_folder(typed(own["run"], "run", Path))
    result = result_of_run(folder.parent)
    require("distilled" not in result, "This model is distilled already. Give its teacher's run.", key="run")
    message = "This run only simulated asking for labels. Give one that was trained on the labels that you have."
    require(not any("query" in each for each in result.get("rounds", ())), message, key="run")

    configs, theirs = Configs(command.config_dirs), _words_of(result)
    shared = _about_data(theirs) | _about_data(given)
    members = result.get("members", [result["choices"]])
    jobs = [_teacher_job(theirs | shared, choices, configs) for choices in members]
    teacher = Teacher(result, jobs, _is_current(jobs[0], result, shared.items() - theirs.items()))
    task = Components.of(teacher.jobs[0].setup.config).task
    message = f"distil is for tagging, classification and treebanks, not for task={task.name}."
    require(task.kind in KINDS, message, key="run")
    size = typed(number_or_text(own["size"]), "size", int) if "size" in own else KINDS[task.kind][task.unit]
    require_at_least(1, size=size)

    plan = _student_plan(shared | given, own.get("input"), configs)
    (job,) = plan.jobs
    identity = hash_of([job.id, [each.key for each in teacher.jobs], teacher.identity, teacher.is_current, size])[:16]
    sweep = Sweep(replace(plan, jobs=[replace(job, id=identity)]), partial(DistilRequest, teacher, size))
    study, status = run_sweep(sweep, ["deeplo", *command.argv])
    outcome, (student,) = present(study), study.results
    if student["status"] == "done":
        print(how_to_predict(Path(student["path"]), command.config_dirs))
    return Outcome(outcome.json, status or outcome.status)


def _words_of(result: Result) -> Words:
    """Return the words of the teacher's run. Labels that it stopped on cannot score it, so then folds do."""
    words = {split_argument(word)[1]: word for word in result["overrides"]} | {"seed": f"seed={result['seed']}"}
    if result["dev_used_for_selection"] and "test" not in result["metrics"]:
        words.setdefault("dataset.folds", f"dataset.folds={_FOLDS}")
    return {key: word for key, word in words.items() if key not in ("experiment", "scale")}


def _about_data(words: Words) -> Words:
    return {key: word for key, word in words.items() if key.partition(".")[0] in ("task", "dataset", "seed", "out")}


def _is_current(job: Job, result: Result, changed: Set[tuple[str, str]]) -> bool:
    """Return whether the job reads the same training files in the same way as the run did. They may have moved."""
    files = {key: digest for key, digest in job.setup.data.items() if key.startswith("dataset.")}
    learnt_from = {digest for key, digest in files.items() if not key.startswith(_SCORING_KEYS)}
    others = (key for key, _ in changed if not any(file.startswith(key) for file in files))
    return learnt_from <= set(result["data"].values()) and all(key in _SCORING_KEYS for key in others)


def _teacher_job(words: Words, choices: Mapping[str, str], configs: Configs) -> Job:
    groups = {group: f"{group}={choices[group]}" for group in GROUPS if group in choices}
    try:
        return make_plan(list((words | groups).values()), False, configs).jobs[0]
    except InputError as error:
        advice = "The teacher's run is needed with its files. If one has moved, give its key, as in dataset.train=FILE."
        raise InputError(f"{error.message} {advice}", error.file, error.line, key=error.key) from None


def _student_plan(words: Words, raw: str | None, configs: Configs) -> Plan:
    if raw is not None:
        words = words | {"dataset.unlabelled": f"dataset.unlabelled={raw}"}
    plan = make_plan(list(words.values()), False, configs, is_taught=True)
    has_text = POOL in Components.of(plan.jobs[0].setup.config).have
    require(has_text, f"Give raw text for the teacher to label: {_EXAMPLE}.", key="input")
    return plan
