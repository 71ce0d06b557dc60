"""From a command's arguments to the runs that it asks for. Whatever is wrong with the config shows here."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from deeplo.data.errors import InputError, nearest_choices, require
from deeplo.study.config import Composed, Configs, Setting, dotted_keys
from deeplo.study.experiment import DEFAULT_SCALE, Experiment, load_experiment
from deeplo.study.grids import combinations, experiment_combinations
from deeplo.study.job import Job
from deeplo.study.overrides import Override, Value, parse_overrides
from deeplo.study.planner import OPTION_KEYS, Options, Planner, RefusedError

_FIXED_KEYS = (*OPTION_KEYS, "experiment", "scale")


@dataclass(frozen=True)
class Plan:
    """`missing` lists the user's files that do not exist; only a dry run gets as far as a plan with any."""

    jobs: Sequence[Job]
    options: Options
    saves_models: bool
    config_dirs: Sequence[Path]
    launcher_overrides: Sequence[str]
    missing: Sequence[Path]
    experiment: Experiment | None
    scale: str
    notes: Sequence[str]


def split_overrides(arguments: Sequence[str], multirun: bool, configs: Configs) -> tuple[list[Override], list[str]]:
    """The overrides of the runs' config, and those of Hydra's launcher."""
    for_launcher = [argument for argument in arguments if argument.lstrip("+~").startswith(("hydra.", "hydra/"))]
    for_runs = [argument for argument in arguments if argument not in for_launcher]
    is_experiment = any(argument.lstrip("+").startswith("experiment=") for argument in arguments)
    return parse_overrides(for_runs, multirun or is_experiment, configs.loader), for_launcher


def make_plan(arguments: Sequence[str], multirun: bool, configs: Configs) -> Plan:
    """Where no model is named and a strategy refuses the task's default, every run gets the first model that fits."""
    overrides, for_launcher = split_overrides(arguments, multirun, configs)
    names_model = any(override.key in ("model", "experiment") for override in overrides)
    try:
        return _plan(overrides, for_launcher, multirun, configs, skips_refused=names_model)
    except RefusedError as refused:
        for model in () if names_model else configs.options("model"):
            with suppress(InputError):
                chosen = [*overrides, Override("model", [Value(model, model)])]
                plan = _plan(chosen, for_launcher, multirun, configs, skips_refused=False)
                return replace(plan, notes=[f"Using model={model}, since {refused.message}", *plan.notes])
        raise InputError(f"{refused.message} `deeplo list` shows what fits what.") from None


def _plan(
    overrides: Sequence[Override], for_launcher: Sequence[str], multirun: bool, configs: Configs, skips_refused: bool
) -> Plan:
    """Leaving out refused pairings lets one sweep hold a CRF, a network, and a strategy that only networks can take."""
    experiment, scale = chosen_experiment(overrides, configs)
    planner = Planner(configs, experiment.dimensions if experiment else ())
    jobs, refusals = [], []
    for settings, composed in compose_all(overrides, configs):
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
    notes += [
        f"No run uses {key}: it takes another model or strategy." for key, used in planner.is_used.items() if not used
    ]
    saves_models = not (multirun or experiment) if options.save_model is None else options.save_model
    missing = list(planner.missing)
    return Plan(jobs, options, saves_models, configs.config_dirs, for_launcher, missing, experiment, scale, notes)


def chosen_experiment(overrides: Sequence[Override], configs: Configs) -> tuple[Experiment | None, str]:
    given = {override.key: override.values[0].text for override in overrides}
    if "experiment" not in given:
        require("scale" not in given, "scale= is the size of an experiment. Add experiment=, or leave it out.")
        return None, ""
    experiment, scale = load_experiment(given["experiment"], configs.config_dirs), given.get("scale", DEFAULT_SCALE)
    require(scale in experiment.scales, f"There is no scale={scale}. {nearest_choices(scale, experiment.scales)}")
    return experiment, scale


def compose_all(overrides: Sequence[Override], configs: Configs) -> Iterator[tuple[list[Setting], Composed]]:
    """Every run's config, with the settings that apply to it.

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
    for wanted in experiment_combinations(experiment, scale, given) if experiment else combinations(given):
        composed = configs.compose(wanted)
        settings = [(override, value) for override, value in wanted if override.key not in composed.unknown]
        for override, _ in settings:
            unknown.pop(override.key, None)
        if (choices := tuple(composed.choices.values())) not in seen_choices:
            seen_choices.add(choices)
            valid.update(dotted_keys(composed.config))
        if not experiment and not any(len(each.values) > 1 for each in given if each.key in composed.choices):
            refuse_unknown(unknown, valid)  # nothing that follows will have other keys
        if (identity := tuple((override.key, value.text) for override, value in settings)) not in seen:
            seen.add(identity)
            yield settings, composed
    require(seen, "No run of this experiment fits those settings. Try scale=paper, or fewer of them.")
    refuse_unknown(unknown, valid)


def refuse_unknown(unknown: Iterable[str], valid: Collection[str]) -> None:
    if (key := next(iter(unknown), None)) is None:
        return
    # A strategy repeats the model's keys, and the model the trainer's; only the short names can be set.
    keys = [each for each in valid if not {"model", "trainer"} & set(each.split(".")[1:-1])]
    same_ending = [each for each in keys if each.rpartition(".")[2] == key.rpartition(".")[2]]
    beside = [each for each in keys if each.rpartition(".")[0] == key.rpartition(".")[0]]
    hint = f"Did you mean {' or '.join(sorted(same_ending))}?" if same_ending else nearest_choices(key, beside or keys)
    raise InputError(f"There is no key {key}. {hint}")
