"""Checks one run's config, and turns it into a job whose id is a hash of its settings and data."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any, Literal

from deeplo.config.build import build, leaves, targets_of, typed, with_paths
from deeplo.config.compose import Composed, Configs, Setting
from deeplo.core.errors import InputError, require_at_least
from deeplo.core.learner import Learner, Offers, Refusal
from deeplo.core.system.files import content_hash, hash_of, require_exists
from deeplo.formats.batches.batch import key_of
from deeplo.runner.fingerprint import fingerprint, installed_libraries_of
from deeplo.runner.job import Components, Job, Setup
from deeplo.runner.pinning import Pinner
from deeplo.store.draws import Draws
from deeplo.tasks import TASKS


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


OPTION_KEYS = tuple(field.name for field in fields(Options))


class RefusedError(InputError):
    """The settings are well formed, but their task, model and strategy do not go together."""


class Planner:
    """Makes the jobs of one command. `is_used` says whether any run uses each optional input that was given."""

    def __init__(
        self,
        configs: Configs,
        dimensions: Sequence[str],
        launcher_overrides: Sequence[str] = (),
        is_taught: bool = False,
    ) -> None:
        self.is_taught = is_taught
        self.configs = configs
        self.dimensions = dimensions
        self.pinner = Pinner(launcher_overrides)
        self.options: Options | None = None
        self.missing: dict[Path, None] = {}
        self.is_used: dict[str, bool] = {}
        self._setups: dict[str, tuple[Setup, str]] = {}

    def job(self, settings: Sequence[Setting], composed: Composed) -> Job:
        if self.options is None:
            self.options = build({key: composed.config[key] for key in OPTION_KEYS}, "", Options)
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
            [f"{override.key}={value.text}" for override, value in settings if override.key not in OPTION_KEYS],
            {key: texts[key] for key in (*self.dimensions, *swept) if key in texts},
        )

    def _setup(self, composed: Composed, options: Options) -> tuple[Setup, str]:
        """Return the setup, and a hash of its config in which each file's content replaces its path."""
        self.configs.require_task(composed)
        # These two reach a run through the strategy. Checked first, they are called by their short names in errors.
        _, model = (build(composed.config[key], key) for key in ("trainer", "model"))
        config = {key: typed(composed.config[key], key) for key in ("task", "dataset", "embeddings", "strategy")}
        components = Components.of(config)
        offers = _offers(components, model, composed.choices)
        if not self.is_taught:
            _require_labels(components, offers)
        for key, is_used in _optional_inputs(components, offers).items():
            self.is_used[key] = self.is_used.get(key, False) or is_used
        if not offers.uses_vectors:
            config["embeddings"] = {}  # so that a baseline in a sweep over embeddings runs once
        if chosen := _chosen_in_train(components, options.out):
            config["dataset"] = config["dataset"] | {"chosen": chosen}
        targets = targets_of(config)
        libraries = installed_libraries_of(targets)
        encoders = self.pinner.pin_encoders(config, components, options.dry_run)
        device = self.pinner.pin_device(config)
        hashed = with_paths(config, lambda path: self._hash(path, options))
        files = {key for key, value in leaves(config) if isinstance(value, Path)}
        data = {key: digest for key, digest in leaves(hashed) if key in files}
        data |= {str(pin): pin.hash for pin in components.dataset.all_pins()}
        code = fingerprint(targets, tuple(self.configs.config_dirs))
        # Reports find the task by its registered name, so an unknown one is refused before training.
        choices = {**composed.choices, "task": TASKS[components.task.name].name}
        setup = Setup(config, _notable(choices, config), data, libraries, code, device, encoders)
        return setup, hash_of([hashed, data, *encoders])

    def _hash(self, path: Path, options: Options) -> str:
        if options.dry_run and not path.exists():
            self.missing[path] = None
            return f"missing:{path}"
        require_exists(path)
        return f"sha256:{content_hash(path)}"


def _chosen_in_train(components: Components, out: Path) -> tuple[str, ...]:
    """Return the keys of the user's labelled examples that were suggested by a model, and not drawn at random."""
    dataset, task = components.dataset, components.task
    if dataset.train is None or not (chosen := Draws(out).chosen(task.name)):
        return ()
    with suppress(InputError, OSError):  # the run reports what is wrong with the file
        return tuple(sorted(chosen.intersection(key_of(each.input) for each in dataset.read(task, "train").examples)))
    return ()


def _offers(components: Components, model: Learner, choices: Mapping[str, str]) -> Offers:
    components.dataset.require_fit_for(components.task)
    task, embeddings = components.task, components.embeddings
    if embeddings and (refusal := embeddings.check(task, components.dataset.have(task))):
        raise RefusedError(f"embeddings={choices['embeddings']} {refusal.reason}.")
    if isinstance(answer := components.check(), Refusal):
        learner = f"model={choices['model']}"
        if replace(components, learner=model).check() != answer:
            learner = f"strategy={choices['strategy']} with {learner}"
        raise RefusedError(f"{learner} {answer.reason}.")
    return answer


def _require_labels(components: Components, offers: Offers) -> None:
    stand_ins = {each.name for each in components.dataset.given() if each.stands_in_for_train}
    if components.dataset.has_no_labels() and stand_ins.isdisjoint(offers.uses_resources):
        message = "Give your labelled file as dataset.train=FILE. Only a single run with strategy=transfer can do "
        raise RefusedError(f"{message}without one; compare has nothing to score on.")


def _optional_inputs(components: Components, offers: Offers) -> dict[str, bool]:
    """The key of each one that is given, and whether the run uses it."""
    dataset, has_vectors = components.dataset, bool(components.embeddings)
    usage = (each.usage(dataset, offers, has_vectors) for each in dataset.given())
    keys = {f"dataset.{key}": is_used for each in usage for key, is_used in each.items()}
    return ({"embeddings": offers.uses_vectors} if has_vectors else {}) | keys


def _notable(choices: Mapping[str, str], config: Mapping[str, Any]) -> dict[str, str]:
    """Return the choices that a result lists, in the order in which it lists them."""
    first = ("task", "dataset", "model", "strategy")
    others = [key for key in choices if key not in (*first, "trainer") and (key != "embeddings" or config[key])]
    return {key: choices[key] for key in (*first, *others)}
