"""The checks and data preparation that all strategies for noisy labels share."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from deeplo.core.errors import InputError, Notice
from deeplo.core.events import Measure
from deeplo.core.examples import Example
from deeplo.core.learner import Context, Data, Learner, Offers, Refusal
from deeplo.core.needs import NOISY
from deeplo.core.sampling import take_budget
from deeplo.core.system.files import hash_of
from deeplo.core.task import Task
from deeplo.datasets.resources.noisy import NoisyLabels
from deeplo.models.nn.learner import NetworkLearner
from deeplo.resources.noisy import agreement, with_noisy_labels
from deeplo.strategies.inner import offers_in

_SIZE_FOR_SLOW_MODELS = {"tokens": 20_000, "examples": 2_000}


@dataclass(frozen=True)
class NoisyData:
    """`only` holds examples with just a noisy label. `both` holds clean ones with a noisy label under `NOISY`."""

    only: Sequence[Example]
    both: Sequence[Example]


def check_noisy(learner: Learner, task: Task, have: frozenset[str]) -> Offers | Refusal:
    if isinstance(offers := learner.check(task, have), Refusal):
        return offers
    if task.kind == "language_modelling":
        return Refusal(f"needs labels, which {task.name} lacks. Give further text as dataset.auxiliary, for multitask")
    if NOISY not in have:
        return NoisyLabels.refusal()
    return replace(offers, uses_noisy=True)


def check_softmax_network(model: Learner, task: Task, have: frozenset[str]) -> Offers | Refusal:
    offers = model.check(task, have)
    if isinstance(offers, Offers) and not (isinstance(model, NetworkLearner) and offers.softmax_head):
        reason = "needs a network with a softmax head, which some get with model.head=softmax"
        return Refusal(f"{reason}; strategy=noisy_first takes any model")
    return check_noisy(model, task, have)


def noisy_data(data: Data, context: Context, size: int | None, learner: Learner) -> NoisyData:
    """Report the quality of the noisy labels, and sample `size` of them, counted in the task's unit."""
    task, noisy = data.main.task, data.resources[NOISY]
    clean = {example.group for example in data.main.train}
    only = [example for example in noisy if example.group not in clean]
    if not only or (task.label_counts(data.main.train) and not task.label_counts(only)):
        raise InputError(
            "No example has a noisy label but those that are labelled or scored already. "
            "Give further text in dataset.noisy, or in dataset.unlabelled with feedback or lists that label it."
        )
    if both := with_noisy_labels(data.main.train, noisy):
        context.emit(agreement(task, both, len(data.main.train)))
    available = sum(map(task.cost, only))
    if size is None and offers_in(learner, data).is_slow and available > _SIZE_FOR_SLOW_MODELS[task.unit]:
        size = _SIZE_FOR_SLOW_MODELS[task.unit]
        message = f"The model is slow, so it gets {size:,} of the noisy {task.unit}."
        context.emit(Notice(f"{message} For more, set strategy.noisy_size."))
    if size is not None:
        # Every seed takes much the same sample, so that an encoder's cached features serve them all.
        only = take_budget(sorted(only, key=lambda each: hash_of(each.group)), task, size, None)[0] or only[:1]
    context.emit(Measure(f"noisy {task.unit} available", available))
    context.emit(Measure(f"noisy {task.unit} used", sum(map(task.cost, only))))
    return NoisyData(only, both)
