"""From a command's arguments to the runs that it asks for. Whatever is wrong with the config shows here."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, Literal

from deeplo.data.errors import InputError, nearest_choices, require, require_at_least
from deeplo.data.files import content_hash, hash_of, require_exists
from deeplo.data.learner import Refusal
from deeplo.data.libraries import require_library
from deeplo.study.build import TARGET, instantiate, leaves, typed, with_paths
from deeplo.study.config import Composed, Configs, Setting, dotted_keys
from deeplo.study.experiment import Experiment, load_experiment
from deeplo.study.fingerprint import fingerprint, libraries_of
from deeplo.study.grids import combinations, experiment_combinations
from deeplo.study.job import Components, Job, Setup
from deeplo.study.overrides import Override, parse_overrides


@dataclass(frozen=True, kw_only=True)
class Options:
    """The keys that say how a command works, and never affect a result."""

    out: Path
    dry_run: bool
    save_model: bool | None
    reuse: Literal["same_code", "any"]
    workers: int | None
    record: bool

    def __post_init__(self) -> None:
        require_at_least(1, workers=self.workers)


_OPTION_KEYS = tuple(field.name for field in fields(Options))
_FIXED_KEYS = (*_OPTION_KEYS, "experiment", "scale")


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


def split_overrides(arguments: Sequence[str], multirun: bool, configs: Configs) -> tuple[list[Override], list[str]]:
    """The overrides of the runs' config, and those of Hydra's launcher."""
    for_launcher = [argument for argument in arguments if argument.lstrip("+~").startswith(("hydra.", "hydra/"))]
    for_runs = [argument for argument in arguments if argument not in for_launcher]
    is_experiment = any(argument.startswith("experiment=") for argument in arguments)
    return parse_overrides(for_runs, multirun or is_experiment, configs.loader), for_launcher


def make_plan(arguments: Sequence[str], multirun: bool, configs: Configs) -> Plan:
    overrides, for_launcher = split_overrides(arguments, multirun, configs)
    experiment, scale = chosen_experiment(overrides, configs)
    planner = _Planner(configs, experiment.dimensions if experiment else ())
    jobs = [planner.job(settings, composed) for settings, composed in compose_all(overrides, configs)]
    require(jobs, "No run of this experiment fits those settings. Try scale=paper, or fewer of them.")
    options = planner.options
    assert options is not None
    require(experiment or not options.record, "record=true rewrites an experiment's results, so it needs experiment=.")
    saves_models = not (multirun or experiment) if options.save_model is None else options.save_model
    return Plan(
        jobs, options, saves_models, configs.config_dirs, for_launcher, list(planner.missing), experiment, scale
    )


def chosen_experiment(overrides: Sequence[Override], configs: Configs) -> tuple[Experiment | None, str]:
    given = {override.key: override.values[0].text for override in overrides}
    if "experiment" not in given:
        require("scale" not in given, "scale= is the size of an experiment. Add experiment=, or leave it out.")
        return None, ""
    experiment, scale = load_experiment(given["experiment"], configs.config_dirs), given.get("scale", "quick")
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
    valid: dict[tuple[str, ...], set[str]] = {}
    seen = set()
    for wanted in experiment_combinations(experiment, scale, given) if experiment else combinations(given):
        composed = configs.compose(wanted)
        settings = [(override, value) for override, value in wanted if override.key not in composed.unknown]
        for override, _ in settings:
            unknown.pop(override.key, None)
        if (choices := tuple(composed.choices.values())) not in valid:
            valid[choices] = {"task", "experiment", "scale", *dotted_keys(composed.config)}
        if not experiment and not any(len(each.values) > 1 for each in given if each.key in composed.choices):
            _refuse_unknown(unknown, valid)  # nothing that follows will have other keys
        if (identity := tuple((override.key, value.text) for override, value in settings)) not in seen:
            seen.add(identity)
            yield settings, composed
    if valid:
        _refuse_unknown(unknown, valid)


def _refuse_unknown(unknown: Mapping[str, None], valid: Mapping[tuple[str, ...], set[str]]) -> None:
    for key in unknown:
        # A strategy repeats the model's keys, and the model the trainer's; only the short names can be set.
        keys = {
            each for keys in valid.values() for each in keys if not {"model", "trainer"} & set(each.split(".")[1:-1])
        }
        same_ending = [each for each in keys if each.rpartition(".")[2] == key.rpartition(".")[2]]
        beside = [each for each in keys if each.rpartition(".")[0] == key.rpartition(".")[0]]
        hint = (
            f"Did you mean {' or '.join(sorted(same_ending))}?" if same_ending else nearest_choices(key, beside or keys)
        )
        raise InputError(f"There is no key {key}. {hint}")


class _Planner:
    def __init__(self, configs: Configs, dimensions: Sequence[str]) -> None:
        self.configs = configs
        self.dimensions = dimensions
        self.options: Options | None = None
        self.missing: dict[Path, None] = {}
        self._setups: dict[str, tuple[Setup, str]] = {}

    def job(self, settings: Sequence[Setting], composed: Composed) -> Job:
        if self.options is None:
            given = {key: composed.config[key] for key in _OPTION_KEYS}
            self.options = Options(**{k: v for k, v in typed(given, "", Options).items() if k != TARGET})
        seed = typed(composed.config["seed"], "seed", int)
        require_at_least(0, seed=seed)
        if (key := repr((composed.config | {"seed": None}, composed.choices))) not in self._setups:
            self._setups[key] = self._setup(composed, self.options)
        setup, digest = self._setups[key]
        texts = {override.key: value.text for override, value in settings}
        swept = [override.key for override, _ in settings if len(override.values) > 1]
        return Job(
            hash_of([digest, seed])[:16],
            setup,
            seed,
            [f"{override.key}={value.text}" for override, value in settings if override.key not in _OPTION_KEYS],
            {key: texts[key] for key in (*self.dimensions, *swept) if key in texts},
        )

    def _setup(self, composed: Composed, options: Options) -> tuple[Setup, str]:
        """The setup, and a hash of its config with the content of each file in place of its path."""
        require(
            "task" in composed.choices, f"Say what to learn: task={' or task='.join(self.configs.options('task'))}."
        )
        # These two reach a run through the strategy. Checked first, they are called by their short names in errors.
        for key in ("trainer", "model"):
            instantiate(typed(composed.config[key], key), key)
        config = {key: typed(composed.config[key], key) for key in ("task", "dataset", "embeddings", "strategy")}
        components = Components.of(config)
        if components.embeddings is not None and not getattr(components.check(), "uses_vectors", True):
            config["embeddings"] = {}  # so that a baseline in a sweep over embeddings runs once
            components = Components.of(config)
        _require_workable(components, composed.choices)
        targets = frozenset(value for key, value in leaves(config) if key.endswith(TARGET))
        libraries = libraries_of(targets)
        for library in libraries:
            require_library(library)
        hashed = with_paths(config, lambda path: self._hash(path, options))
        files = {key for key, value in leaves(config) if isinstance(value, Path)}
        data = {key: digest for key, digest in leaves(hashed) if key in files}
        data |= {str(pin): pin.hash for pin in components.dataset.all_pins()}
        code = fingerprint(targets, tuple(self.configs.config_dirs))
        return Setup(config, _notable(composed.choices, config), data, libraries, code), hash_of([hashed, data])

    def _hash(self, path: Path, options: Options) -> str:
        if options.dry_run and not path.exists():
            self.missing[path] = None
            return "missing"
        require_exists(path)
        return f"sha256:{content_hash(path)}"


def _require_workable(components: Components, choices: Mapping[str, str]) -> None:
    components.dataset.require_fit_for(components.task)
    if components.embeddings and (refusal := components.embeddings.check(components.task, components.dataset.have())):
        raise InputError(f"embeddings={choices['embeddings']} {refusal.reason}.")
    if isinstance(refusal_or_offers := components.check(), Refusal):
        learner = f"model={choices['model']}"
        if choices["strategy"] != "supervised":
            learner = f"strategy={choices['strategy']} with {learner}"
        raise InputError(f"{learner} {refusal_or_offers.reason}. `deeplo list` shows what fits what.")


def _notable(choices: Mapping[str, str], config: Mapping[str, Any]) -> dict[str, str]:
    first = ("task", "dataset", "model", "strategy")
    others = [key for key in choices if key not in (*first, "trainer") and (key != "embeddings" or config[key])]
    return {key: choices[key] for key in (*first, *others)}
