"""Turns a command's arguments into the runs that it asks for, and reports mistakes in the config."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from deeplo.config.compose import Composed, Configs, Setting, dotted_keys
from deeplo.config.experiment import DEFAULT_SCALE, Experiment, load_experiment
from deeplo.config.grids import LeftOut, combinations, experiment_combinations, is_for_launcher, launcher_overrides
from deeplo.config.overrides import Override, Value, parse_overrides
from deeplo.core.errors import InputError, nearest_choices, require
from deeplo.runner.job import Job
from deeplo.runner.planner import OPTION_KEYS, Options, Planner, RefusedError

_FIXED_KEYS = (*OPTION_KEYS, "experiment", "scale")


@dataclass(frozen=True)
class Plan:
    """The runs of a command. `left_out` has the parts of an experiment that need the user's own data.

    In a dry run, `missing` lists the files that do not exist and `to_download` the encoders that are not on disk.
    """

    jobs: Sequence[Job]
    options: Options
    saves_models: bool
    config_dirs: Sequence[Path]
    launcher_overrides: Sequence[str]
    missing: Sequence[Path]
    experiment: Experiment | None
    scale: str
    notes: Sequence[str]
    to_download: Sequence[str]
    left_out: LeftOut


def split_overrides(arguments: Sequence[str], multirun: bool, configs: Configs) -> tuple[list[Override], list[str]]:
    """Separate the overrides of the runs' config from those of Hydra's launcher."""
    for_launcher = [argument for argument in arguments if is_for_launcher(argument)]
    for_runs = [argument for argument in arguments if argument not in for_launcher]
    is_experiment = any(argument.lstrip("+").startswith("experiment=") for argument in arguments)
    return parse_overrides(for_runs, multirun or is_experiment, configs.loader), for_launcher


def make_plan(arguments: Sequence[str], multirun: bool, configs: Configs, is_taught: bool = False) -> Plan:
    """Plan the runs. If no model is named and a strategy refuses the default, use the first model that fits.

    A run that `is_taught` gets labels from a teacher, and so needs no labelled file.
    """
    overrides, for_launcher = split_overrides(arguments, multirun, configs)
    names_model = any(override.key in ("model", "experiment") for override in overrides)
    try:
        return _plan(overrides, for_launcher, multirun, configs, names_model, is_taught)
    except RefusedError as refused:
        for model in () if names_model else configs.options("model"):
            with suppress(InputError):
                chosen = [*overrides, Override("model", [Value(model, model)])]
                plan = _plan(chosen, for_launcher, multirun, configs, False, is_taught)
                return replace(plan, notes=[f"Using model={model}, since {refused.message}", *plan.notes])
        raise InputError(f"{refused.message} `deeplo list` shows what fits what.") from None


def _plan(
    overrides: Sequence[Override],
    for_launcher: Sequence[str],
    multirun: bool,
    configs: Configs,
    skips_refused: bool,
    is_taught: bool,
) -> Plan:
    """Plan the runs. `skips_refused` lets a sweep hold both a CRF and a strategy that only networks can take."""
    experiment, scale = chosen_experiment(overrides, configs)
    if experiment:
        for_launcher = _with_launcher_of(experiment, scale, for_launcher)
    planner = Planner(configs, experiment.dimensions if experiment else (), for_launcher, is_taught)
    left_out: LeftOut = {}
    jobs, refusals = [], []
    for settings, composed in compose_all(overrides, configs, left_out):
        try:
            jobs.append(planner.job(settings, composed))
        except RefusedError as refused:
            if not skips_refused:
                raise
            refusals.append(refused.message)
    if refusals and (experiment or not jobs):
        raise RefusedError(refusals[0])
    options = planner.options
    assert options is not None
    require(experiment or not options.record, "record=true rewrites an experiment's results, so it needs experiment=.")
    notes = [f"Left out: {refusal}" for refusal in dict.fromkeys(refusals)]
    notes += _about(left_out)
    notes += [
        f"No run uses {key}: it takes another model or strategy." for key, used in planner.is_used.items() if not used
    ]
    saves_models = not (multirun or experiment) if options.save_model is None else options.save_model
    missing, to_download = list(planner.missing), list(planner.pinner.to_download)
    folders = configs.config_dirs
    return Plan(
        jobs, options, saves_models, folders, for_launcher, missing, experiment, scale, notes, to_download, left_out
    )


def _with_launcher_of(experiment: Experiment, scale: str, given: Sequence[str]) -> list[str]:
    """Put the experiment's launcher settings before the command's, or drop them if it names another launcher."""
    own = launcher_overrides(experiment, scale)
    names_another = any(override.startswith("hydra/launcher=") and override not in own for override in given)
    return list(given) if names_another else [*(override for override in own if override not in given), *given]


def _about(left_out: LeftOut) -> list[str]:
    return [
        f"Left out: the runs with {part}, which need your own copy of their data. "
        f"To bring them in, set {' or '.join(f'{key}=' for key in keys)}."
        for part, keys in left_out.items()
    ]


def chosen_experiment(overrides: Sequence[Override], configs: Configs) -> tuple[Experiment | None, str]:
    given = {override.key: override.values[0].text for override in overrides}
    if "experiment" not in given:
        require("scale" not in given, "scale= is the size of an experiment. Add experiment=, or leave it out.")
        return None, ""
    experiment, scale = load_experiment(given["experiment"], configs.config_dirs), given.get("scale", DEFAULT_SCALE)
    require(scale in experiment.scales, f"There is no scale={scale}. {nearest_choices(scale, experiment.scales)}")
    return experiment, scale


def compose_all(
    overrides: Sequence[Override], configs: Configs, left_out: LeftOut | None = None
) -> Iterator[tuple[list[Setting], Composed]]:
    """Yield every run's config, with the settings that apply to it.

    A key applies where it exists, so that one sweep can hold several models and settings of each. A key that
    exists nowhere is an error.
    """
    for override in overrides:
        require(override.key not in _FIXED_KEYS or len(override.values) == 1, f"{override.key} cannot be swept.")
    experiment, scale = chosen_experiment(overrides, configs)
    given = [override for override in overrides if override.key not in ("experiment", "scale")]
    unknown = dict.fromkeys(override.key for override in given)
    valid = {"task", "experiment", "scale"}
    seen, seen_choices = set(), set()
    left_out = {} if left_out is None else left_out
    for wanted in experiment_combinations(experiment, scale, given, left_out) if experiment else combinations(given):
        composed = configs.compose(wanted)
        settings = [(override, value) for override, value in wanted if override.key not in composed.unknown]
        for override, _ in settings:
            unknown.pop(override.key, None)
        if (choices := tuple(composed.choices.values())) not in seen_choices:
            seen_choices.add(choices)
            valid.update(dotted_keys(composed.config))
        if experiment:  # a key under a block may be for another run, but every run has the same blocks
            stray = [key for key in composed.unknown if re.split("[./@]", key)[0] not in composed.config]
            refuse_unknown((key for key in stray if all(key != item.key for item in given)), valid)
        if not experiment and not any(len(item.values) > 1 for item in given if item.key in composed.choices):
            refuse_unknown(unknown, valid)  # nothing that follows will have other keys
        if (identity := tuple((override.key, value.text) for override, value in settings)) not in seen:
            seen.add(identity)
            yield settings, composed
    if not seen and left_out:
        raise InputError(f"No run is left. {' '.join(_about(left_out))}", key=next(iter(left_out.values()))[0])
    require(seen, "No run of this experiment fits those settings. Try scale=paper, or fewer of them.")
    refuse_unknown(unknown, valid)


def refuse_unknown(unknown: Iterable[str], valid: Collection[str]) -> None:
    if (key := next(iter(unknown), None)) is None:
        return
    # A strategy repeats the model's keys, and the model the trainer's; only the short names can be set.
    keys = [name for name in valid if not {"model", "trainer"} & set(name.split(".")[1:-1])]
    same_ending = [name for name in keys if name.rpartition(".")[2] == key.rpartition(".")[2]]
    beside = [name for name in keys if name.rpartition(".")[0] == key.rpartition(".")[0]]
    hint = f"Did you mean {' or '.join(sorted(same_ending))}?" if same_ending else nearest_choices(key, beside or keys)
    raise InputError(f"There is no key {key}. {hint}", key=key)
