"""Lists the (model, embeddings, strategy) combinations that can run on this dataset."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

from deeplo.compare import borrowing
from deeplo.compare.request import GROUPS, CompareRequest
from deeplo.config.build import instantiate, typed
from deeplo.config.compose import Configs, Setting, dotted_keys
from deeplo.config.overrides import Override, Value
from deeplo.core.errors import InputError
from deeplo.core.examples import Example
from deeplo.core.learner import Offers, Refusal
from deeplo.core.needs import DICTIONARY, POOL, RELATED, TARGET_TEXT, TEST_DICTIONARY
from deeplo.datasets.resources.related import Related
from deeplo.runner.job import Components, Job
from deeplo.runner.pinning import has_gpu
from deeplo.runner.plan import refuse_unknown
from deeplo.runner.planner import Planner, RefusedError

FURTHER_FILES = {"unlabelled": POOL} | {name: name for name in (TARGET_TEXT, "lexicon", DICTIONARY, TEST_DICTIONARY)}
"""The keys of `dataset` whose use no resource reports, with their names in `have`."""


class Combination(NamedTuple):
    model: str
    embeddings: str = "none"
    strategy: str = "supervised"

    def choices(self) -> dict[str, str]:
        """Return the model, and the embeddings and strategy if they are not the defaults."""
        return {group: name for group, name in self._asdict().items() if name != self._field_defaults.get(group)}

    def having(self, group: str, option: str) -> "Combination":
        return self._replace(**{group: option})

    def __str__(self) -> str:
        return " + ".join(self.choices().values())


@dataclass(frozen=True, eq=False)
class CandidateSpec:
    """A combination that can run. `downloads` are its pretrained parts, each with a `fetch` method.

    `reads` are those of `FURTHER_FILES` that it learns from.
    """

    combination: Combination
    job: Job
    offers: Offers
    downloads: Sequence[Any]
    reads: frozenset[str] = frozenset()

    @property
    def is_network(self) -> bool:
        return "torch" in self.job.setup.libraries


def setting(key: str, value: object) -> Setting:
    one = Value(value, str(value).lower() if isinstance(value, bool) else str(value))
    return Override(key, [one]), one


class SearchSpace:
    """Maps a combination to its spec or to a `Refusal`. If the refusal has `needs`, the user can supply them."""

    def __init__(self, request: CompareRequest, configs: Configs) -> None:
        self.request = request
        self.configs = configs
        self.planner = Planner(configs, ())
        self.defaults: Sequence[Setting] = ()  # for the strategies that have these keys, unless the user sets them
        self._specs: dict[Combination, CandidateSpec | Refusal] = {}
        composed = configs.compose(request.settings)
        self.default_job = self.planner.job(_known(request.settings, composed.unknown), composed)
        assert self.planner.options is not None
        self.command_options = self.planner.options
        self.default_model = composed.choices["model"]
        self._refuse_unknown(composed.unknown)
        for group in request.named:  # so that a mistake in any of them shows at once
            for option in self.options(group):
                self[Combination(self.default_model).having(group, option)]

    def with_settings(self, **values: object) -> "SearchSpace":
        settings = [*self.request.settings, *(setting(key, value) for key, value in values.items())]
        return SearchSpace(replace(self.request, settings=settings), self.configs)

    def options(self, group: str) -> list[str]:
        """List the options that the user named, or else all but the plain one. The default model comes first."""
        options = self.request.named.get(group) or self.configs.options(group)
        listed = [option for option in dict.fromkeys(options) if option != Combination._field_defaults.get(group)]
        return sorted(listed, key=lambda option: option != self.default_model)

    def trivial(self) -> Iterator[CandidateSpec]:
        """Yield the trivial baselines, which run whatever models the user has named."""
        task, have = Components.of(self.default_job.setup.config).task, frozenset[str]()
        for model in self.configs.options("model"):
            try:
                config = typed(self.configs.block("model", {"model": model}), "model")
                answer = instantiate(config, "model").check(task, have)
            except InputError:
                continue
            is_trivial = isinstance(answer, Offers) and answer.is_trivial
            if is_trivial and isinstance(spec := self[Combination(model)], CandidateSpec):
                yield spec

    def __getitem__(self, combination: Combination) -> CandidateSpec | Refusal:
        if combination not in self._specs:
            try:
                self._specs[combination] = self._spec(combination)
            except RefusedError as error:
                self._specs[combination] = Refusal(error.message)
            except InputError as error:
                if self._is_user_error(combination, error):
                    raise
                self._specs[combination] = Refusal(error.message, needs="setup")
        return self._specs[combination]

    def rule_out(self, combination: Combination, reason: str) -> None:
        self._specs[combination] = Refusal(reason, needs="setup")

    def _spec(self, combination: Combination) -> CandidateSpec | Refusal:
        chosen = [setting(*choice) for choice in combination.choices().items()]
        unasked = self._unasked(combination)
        added = [setting(f"dataset.{RELATED}", related) for related in self._related_with_ud(combination)]
        every = (*self.defaults, *(setting(*pair) for pair in unasked.items()), *self.request.settings, *added, *chosen)
        settings = list({pair[0].key: pair for pair in every}.values())
        composed = self.configs.compose(settings)
        parts = {
            key: typed(composed.config[key], key) for key in ("model", "task", "dataset", "embeddings", "strategy")
        }
        task, dataset, vectors, learner, model = (
            instantiate(parts[key], key) for key in ("task", "dataset", "embeddings", "strategy", "model")
        )
        # Every candidate has the same labels, so none may ask for more.
        have = (dataset.have(task) - {"annotator"}) | ({"vectors"} if vectors else set())
        offers = learner.check(task, have)
        if isinstance(offers, Refusal):
            return offers
        if offers.is_test_bed and "model" not in self.request.named and combination.model != self.default_model:
            return Refusal("is a test bed for layers")
        if vectors and not offers.uses_vectors:
            return Refusal("needs a model that reads word vectors")
        downloads = [part for part in (model, vectors) if hasattr(part, "fetch")]
        if (downloads or offers.uses_images) and not self.request.pretrained:
            return Refusal("was trained elsewhere, and pretrained=false leaves it out", needs="setup")
        if hasattr(vectors, "fetch") and "embeddings" not in self.request.named:
            return Refusal("is a large download that may not suit your language: name it in embeddings=", needs="setup")
        if reason := self._needless_encoder(combination, model):
            return Refusal(reason, needs="setup")
        if added:
            downloads.append(borrowing.UdDownload(dataset))
        job = self.planner.job(_known(settings, composed.unknown), composed)
        needed = {name for name in FURTHER_FILES.values() if isinstance(learner.check(task, have - {name}), Refusal)}
        used = {*needed, *offers.uses_resources, *[POOL] * bool(vectors or offers.uses_noisy or offers.uses_auxiliary)}
        reads = frozenset(key for key, name in FURTHER_FILES.items() if name in used)
        return CandidateSpec(combination, job, offers, downloads, reads)

    @cached_property
    def components(self) -> Components:
        return Components.of(self.default_job.setup.config)

    @property
    def _train(self) -> Sequence[Example]:
        return self.components.dataset.load(self.components.task)["train"].examples

    def _unasked(self, combination: Combination) -> dict[str, object]:
        """Return the settings that a candidate gets unless the user has set them."""
        if combination.strategy == "adapt_encoder":
            return {"strategy.minutes": round(borrowing.ADAPTATION_SHARE * self.request.budget / 60, 3)}
        return {}

    def _related_with_ud(self, combination: Combination) -> Iterator[str | list[str]]:
        """Yield the related data, if the UD sample joins it unasked.

        A tagger weighs each source, so the sample can stand beside the user's files. The parser pools them all.
        """
        task, related = self.components.task, self.components.dataset.resource(Related)
        if combination != Combination("pretrained", strategy="transfer") or related.has_ud:
            return
        if not (related.files() and task.kind == "treebank") and borrowing.suits_ud(task, self._train):
            yield [*(path.as_posix() for path in related.files()), "ud"] if related.files() else "ud"

    def _needless_encoder(self, combination: Combination, model: object) -> str | None:
        """Say why a further encoder, or the training of one, is not worth trying unless the user names it."""
        is_short = self.request.budget < borrowing.SECONDS_TO_TRAIN_AN_ENCODER
        trains = {"strategy": combination.strategy == "adapt_encoder", "model": getattr(model, "contrastive_steps", 0)}
        own_choice = any(override.key == "model.contrastive_steps" for override, _ in self.request.settings)
        for group, does in trains.items():
            if does and is_short and not (group in self.request.named or own_choice or has_gpu()):
                return f"trains an encoder, which is slow without a GPU: give budget=30m, or name it in {group}="
        if (
            trains["strategy"]
            and self.components.task.kind == "classification"
            and "strategy" not in self.request.named
        ):
            return "may harm an encoder of sentences: name it in strategy="
        if getattr(model, "english", False) and "model" not in self.request.named:
            if getattr(model, "encoder", None):
                return "is the same as model=pretrained once model.encoder is given"
            if not borrowing.is_english(self._train):
                return "is for English, which your text does not seem to be: name it in model="
        return None

    def specs(self) -> list[CandidateSpec]:
        """List the combinations that have been looked at so far and can run."""
        return [spec for spec in self._specs.values() if isinstance(spec, CandidateSpec)]

    def _is_user_error(self, combination: Combination, error: InputError) -> bool:
        """Return whether the error is about a file, a key or an option that the user gave."""
        keys = {override.key for override, _ in self.request.settings}
        return bool(error.file) or error.key in keys or [*combination.choices()][-1] in self.request.named

    def _refuse_unknown(self, unknown: Sequence[str]) -> None:
        """Raise an error for a key that no candidate has. Other keys apply to the candidates that have them."""
        left, valid = dict.fromkeys(unknown), {"budget", "pretrained"}
        for group in GROUPS if left else self.request.named:
            for option in (*self.options(group), *([self.default_model] if group == "model" else [])):
                composed = self.configs.compose([*self.request.settings, setting(group, option)])
                left = {key: None for key in left if key in composed.unknown}
                valid.update(dotted_keys(composed.config))
        refuse_unknown(left, valid)


def _known(settings: Sequence[Setting], unknown: Sequence[str]) -> list[Setting]:
    return [(override, value) for override, value in settings if override.key not in unknown]
