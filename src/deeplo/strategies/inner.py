"""Helpers for a strategy to query the learner that it wraps, show its progress and score its models."""

from dataclasses import replace

from deeplo.core.events import Event, Progress, Round
from deeplo.core.learner import Context, Data, Learner, Offers, Target, check_granting
from deeplo.core.model import Model
from deeplo.core.records import Records


def offers_in(learner: Learner, data: Data) -> Offers:
    """Return a checked learner's offers, even if a resource that it needed, such as the pool, is now used up."""
    offers, _ = check_granting(learner, data.main.task, data.have())
    assert isinstance(offers, Offers), offers
    return offers


def staged(context: Context, stage: str, reports: bool = True) -> Context:
    """Return a context that prefixes progress with `stage`. Unless `reports` is set, other events are dropped."""

    def emit(event: Event) -> None:
        if isinstance(event, Progress):
            context.emit(replace(event, stage=f"{stage}, {event.stage}"))
        elif reports and not isinstance(event, Round):
            context.emit(event)

    return replace(context, emit=emit)


def stop_score(model: Model, target: Target) -> float | None:
    if not target.stop:
        return None
    predicted = list(model.predict([example.unlabelled() for example in target.stop]))
    return target.task.primary_score(Records(target.task.records(target.stop, predicted)), None)
