"""Multi-task learning by hard parameter sharing (Caruana 1997)."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal

from deeplo.core.errors import require, require_at_least
from deeplo.core.examples import MAIN, parts
from deeplo.core.learner import Context, Data, Fit, Learner, Offers, Refusal, Target
from deeplo.core.needs import AUXILIARY, auxiliary_tasks
from deeplo.core.task import Task
from deeplo.models.by_target import ByTarget
from deeplo.models.nn.learner import NETWORKS, NetworkLearner
from deeplo.strategies.transfer import text_tasks
from deeplo.strategies.transfer.text_tasks import TextTask
from deeplo.tasks import task_named
from deeplo.training.settings import Schedule

if TYPE_CHECKING:
    from deeplo.models.nn.stored import StoredNetwork
    from deeplo.training.objectives import Objective


@dataclass(frozen=True, kw_only=True)
class MultiTask:
    """Trains a network for each target at once. They `share` the named parts, by default all; each has its own head.

    The auxiliary targets are those in the data, plus those that `from_text` generates from `text_size` word types of
    the pool and the training inputs. With `text_source`, they are generated from that auxiliary target's inputs, and
    replace it. `weights` scales each target's loss. See `JointLikelihood` and `SharedLikelihood` for `mixing` and
    `epoch_size`.
    """

    model: Learner
    share: tuple[str, ...] | None = None
    from_text: TextTask | tuple[TextTask, ...] | None = None
    text_size: int = 100
    text_source: str | None = None
    weights: Mapping[str, float] | None = None
    mixing: Literal["proportional", "equal", "same"] = "proportional"
    epoch_size: int | None = None
    auxiliary_batch_size: int | None = None

    def __post_init__(self) -> None:
        require_at_least(1, text_size=self.text_size, epoch_size=self.epoch_size)
        require_at_least(1, auxiliary_batch_size=self.auxiliary_batch_size)
        require(
            self.mixing != "same" or not (self.share or self.from_text or self.epoch_size or self.auxiliary_batch_size),
            "mixing is same, so it goes without share, from_text, epoch_size and auxiliary_batch_size. Use equal.",
            key="mixing",
        )
        require_at_least(0, weights=min((self.weights or {}).values(), default=None))

    @property
    def text_tasks(self) -> tuple[str, ...]:
        return (self.from_text,) if isinstance(self.from_text, str) else self.from_text or ()

    def check(self, task: Task, have: frozenset[str]) -> Offers | Refusal:
        offers = self.model.check(task, have)
        if isinstance(offers, Refusal):
            return offers
        if task.kind == "treebank":
            return Refusal(
                "is not needed for a treebank, whose layers already share one frozen encoder with model=pretrained. "
                "To learn from other treebanks, use dataset.related with strategy=transfer"
            )
        if not isinstance(self.model, NetworkLearner):
            return Refusal("needs a model that is a network")
        if not offers.parts:
            return Refusal("needs a network with a part to share. A pretrained one gets that from model.shared_size")
        given = auxiliary_tasks(have)
        if self.text_source is not None and given.pop(self.text_source, None) is None:
            return Refusal(f"has text_source={self.text_source}, which is no target in dataset.auxiliary")
        tasks = given | {name: text_tasks.TASK_NAMES[name] for name in self.text_tasks}
        if not tasks:
            return Refusal("needs dataset.auxiliary or strategy.from_text", needs=AUXILIARY)
        for name, other in sorted(tasks.items()):
            if not self.model.has_network_for(task_named(other) if other and other != task.name else task, have):
                return Refusal(f"has no network for the auxiliary target {name}, whose task is {other}")
        for key, named, valid in (("share", self.share, offers.parts), ("weights", self.weights, (MAIN, *tasks))):
            if unknown := set(named or ()).difference(valid):
                return Refusal(f"has no {', '.join(sorted(unknown))} for strategy.{key}, only {', '.join(valid)}")
        return replace(offers, uses_auxiliary=True)

    def fit(self, data: Data, context: Context, start: Fit | None = None) -> Fit:
        assert isinstance(self.model, NetworkLearner)
        given = {name: target for name, target in data.targets.items() if name != self.text_source}
        made = {name: self._text_target(name, data, context) for name in self.text_tasks}
        fit = replace(self.model, setup=self).fit(replace(data, targets=given | made), context, start)
        return replace(fit, model=ByTarget({name: fit.artifacts[NETWORKS][name] for name in given}))

    def _text_target(self, name: str, data: Data, context: Context) -> Target:
        if name == "log_frequency":
            return text_tasks.log_frequency(data.main.train)
        rng = context.rng(name)
        if self.text_source is not None:
            words = [word for example in data.targets[self.text_source].train for word in parts(example.input)]
            count = len(words)
        else:
            words = sorted({word for example in (*data.main.train, *data.pool) for word in parts(example.input)})
            count = self.text_size
        if name == "random_strings":
            return text_tasks.random_strings(words, count, rng)
        return text_tasks.autoencoding(rng.sample(words, min(count, len(words))))

    def networks(self, build: Callable[[Data, str], StoredNetwork], data: Data) -> dict[str, StoredNetwork]:
        networks = {name: build(data, name) for name in data.targets}
        for target, network in networks.items():
            shared = [name for name in networks[MAIN].parts if name in network.parts and name in (self.share or [name])]
            require(shared, f"strategy.share names no part of {target}, which has {', '.join(network.parts)}. Add one.")
            for name in shared:
                network.parts[name] = networks[MAIN].parts[name]
        return networks

    def objective(self, data: Data, schedule: Schedule) -> Objective:
        from deeplo.training.objectives import JointLikelihood, SharedLikelihood, Stream

        weights = {name: (self.weights or {}).get(name, 1.0) for name in data.targets}
        if self.mixing == "same":
            for name, target in data.targets.items():
                require(
                    target.task.kind == data.main.task.kind == "tagging"
                    and all(name in example.labels for example in data.main.train),
                    f"strategy.mixing=same needs tags for {name} on every training sentence. Use equal.",
                )
            return SharedLikelihood(data.main.train, schedule.batch_size, weights)
        streams = {
            name: Stream(
                target.train,
                schedule.batch_size if name == MAIN else self.auxiliary_batch_size or schedule.batch_size,
                weights[name],
            )
            for name, target in data.targets.items()
        }
        return JointLikelihood(streams, self.mixing == "equal", self.epoch_size)
