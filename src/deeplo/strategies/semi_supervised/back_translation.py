"""Back-translation (Sennrich et al. 2016), which generates inputs for text in the target language."""

import functools
import inspect
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import cycle
from pathlib import Path

from filelock import FileLock

from deeplo.core.countdown import Countdown
from deeplo.core.errors import require, require_at_least
from deeplo.core.events import Listing, Measure
from deeplo.core.examples import MAIN, Example
from deeplo.core.learner import Context, Data, Export, Fit, Learner, Offers, Refusal, Target, wrong_kind
from deeplo.core.needs import PARALLEL, SYNTHETIC, TARGET_SENTENCES, TARGET_TEXT
from deeplo.core.system.files import content_hash, hash_of, read_json, replacing, write_json
from deeplo.core.task import Task
from deeplo.datasets.resources.target_text import TargetText
from deeplo.resources.parallel import target_examples
from deeplo.strategies.inner import offers_in, staged

_SHOWN = 10


@dataclass(frozen=True, kw_only=True)
class BackTranslation:
    """Trains `inner` on synthetic pairs, and on the real pairs too if `real` is set.

    `reverse` learns from the real pairs with their sides swapped, and translates the target text. It is not used if the
    data supplies synthetic pairs.

    The reverse model always has seed 0, so that the seeds of a sweep can share one cached corpus.
    """

    inner: Learner
    reverse: Learner
    real: bool = True
    size: int | None = None

    def __post_init__(self) -> None:
        require_at_least(1, size=self.size)

    def check(self, task: Task, have: frozenset[str]) -> Offers | Refusal:
        offers = wrong_kind(task, "translation", "transduction") or self.inner.check(task, have)
        if isinstance(offers, Refusal):
            return offers
        if SYNTHETIC in have:
            return replace(offers, uses_synthetic=True)
        if isinstance(reverse := self.reverse.check(task, frozenset()), Refusal):
            return Refusal(f"has a reverse model that {reverse.reason}")
        if TARGET_TEXT not in have:
            return TargetText.refusal()
        return replace(offers, stops_early=offers.stops_early or reverse.stops_early, uses_synthetic=True)

    def fit(self, data: Data, context: Context, start: Fit | None = None) -> Fit:
        main = data.main
        real = [*main.train, *data.resources.get(PARALLEL, ())]
        if SYNTHETIC in data.resources:
            synthetic = _supplied(data)[: self.size]
        else:
            synthetic = self._translated(target_examples(data)[: self.size], real, data, context)
        require(synthetic, "There are no synthetic pairs. Check dataset.target_text, or dataset.synthetic.")
        context.emit(Measure("synthetic pairs", len(synthetic)))
        rows = [(str(each.label), str(each.input)) for each in synthetic[:_SHOWN]]
        context.emit(Listing("Synthetic pairs", ("text", "made-up input"), rows))
        if not self.real:
            target = Target(main.task, synthetic, main.stop)
        elif main.may_train_on_stop and not offers_in(self.inner, data).stops_early:
            target = Target(main.task, [*real, *main.stop, *synthetic])  # they were held out only for `reverse`
        else:
            target = replace(main, train=[*real, *synthetic])
        resources = {name: each for name, each in data.resources.items() if name != PARALLEL}
        fit = self.inner.fit(replace(data, targets={**data.targets, MAIN: target}, resources=resources), context, start)
        export = Export(functools.partial(main.task.write, synthetic))
        return replace(fit, artifacts={**fit.artifacts, "synthetic.tsv": export})

    def _translated(
        self, texts: Sequence[Example], real: Sequence[Example], data: Data, context: Context
    ) -> list[Example]:
        task, distinct = data.main.task, list(dict.fromkeys(str(each.input) for each in texts))
        train, stop = ([task.example(e.id, e.label, e.input) for e in part] for part in (real, data.main.stop))
        reversed_data = Data(
            {MAIN: replace(data.main, train=train, stop=stop)}, resources={TARGET_SENTENCES: data.pool}
        )
        seen = [[(each.input, each.labels) for each in part] for part in (train, stop, data.pool)]
        key = hash_of(
            [_code(type(self.reverse)), repr((self.reverse, task, data.main.may_train_on_stop)), seen, distinct]
        )
        path = context.cache / "synthetic" / f"{key[:32]}.json"
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_suffix(".lock")):
            if not path.exists():
                inputs = self._inputs_for(distinct, reversed_data, context)
                with replacing(path) as scratch:
                    write_json(scratch, inputs)
        made_up = dict(zip(distinct, read_json(path), strict=True))
        pairs = ((task.example(f"synthetic:{e.id}", made_up[str(e.input)], e.input), e.features) for e in texts)
        return [replace(example, features=features) for example, features in pairs if example.input]

    def _inputs_for(self, texts: Sequence[str], data: Data, context: Context) -> list[str]:
        # Only its progress is passed on, so that a run's result is the same with and without the cache.
        model = self.reverse.fit(data, replace(staged(context, "reverse model", reports=False), seed=0)).model
        countdown, inputs = Countdown(context.emit, "back-translating", "texts", len(texts)), []
        for prediction in model.predict(data.main.task.example("", text) for text in texts):
            inputs.append(str(prediction.label))
            if len(inputs) % 100 == 0:
                countdown.advance(100)
        return inputs


def _supplied(data: Data) -> list[Example]:
    """Return the user's synthetic pairs. Each gets the picture of its sentence in the target text, if any."""
    pairs = data.resources[SYNTHETIC]
    texts: defaultdict[object, list[Example]] = defaultdict(list)
    for example in data.resources.get(TARGET_SENTENCES, ()):
        texts[example.input].append(example)
    turns = {text: cycle(examples) for text, examples in texts.items()}
    return [replace(each, features=next(turns[each.label]).features) if each.label in turns else each for each in pairs]


@functools.cache
def _code(learner: type) -> list[str]:
    """Hash the source of deeplo and of the learner, so that a change in the code invalidates the cache."""
    files = [*sorted(Path(__file__).parents[2].rglob("*.py")), Path(inspect.getfile(learner))]
    return [content_hash(file) for file in files if file.is_file()]
