"""Learners that a user might write. They use public names only, and plug in through --config-dir."""

import json
import os
import time
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

import deeplo
from deeplo import Fit, Learner, Offers, Prediction, Refusal, Round, Vectors


@dataclass
class Rounds:
    """Asks for the pool's next examples, and continues the inner learner from its weights."""

    inner: Learner
    rounds: int = 2
    query_size: int = 4

    def check(self, task, have):
        offers = self.inner.check(task, have)
        if isinstance(offers, Offers) and not offers.continues:
            return Refusal("needs a model that can continue")
        return offers if "annotator" in have else Refusal("needs labels to ask for", needs="annotator")

    def fit(self, data, context, start=None):
        for number in range(self.rounds):
            if number:
                asked = data.pool[(number - 1) * self.query_size : number * self.query_size]
                data = data.with_train([*data.main.train, *data.annotator.label(asked)])
            start = self.inner.fit(data, context, start)
            context.emit(Round(number, start.model))
        return start


@dataclass
class EndingVectors:
    """Hands the inner learner a vector for each word of the pool: its last letter, one-hot."""

    inner: Learner

    def check(self, task, have):
        offers = self.inner.check(task, have | {"vectors"})
        if isinstance(offers, Offers) and not offers.uses_vectors:
            return Refusal("needs a model that uses vectors")
        return offers

    def fit(self, data, context, start=None):
        words = sorted({word for example in (*data.main.train, *data.pool) for word in example.input})
        vectors = Vectors(words, np.eye(32, dtype=np.float32)[[ord(word[-1]) % 32 for word in words]])
        return replace(self.inner.fit(replace(data, vectors=vectors), context, start), artifacts={"vectors": vectors})


@dataclass
class MoreConfident:
    """Holds two learners, and answers with whichever is surer."""

    inner: Learner
    second: Learner

    def check(self, task, have):
        answers = [learner.check(task, have) for learner in (self.inner, self.second)]
        refusals = [answer for answer in answers if isinstance(answer, Refusal)]
        return refusals[0] if refusals else Offers(stops_early=any(answer.stops_early for answer in answers))

    def fit(self, data, context, start=None):
        return Fit(Pair([learner.fit(data, context).model for learner in (self.inner, self.second)]))


@deeplo.register
@dataclass
class Pair:
    kind = "toy_pair"
    models: list

    def predict(self, examples, target="main"):
        examples = list(examples)
        for predictions in zip(*(model.predict(examples) for model in self.models), strict=True):
            yield max(predictions, key=lambda prediction: prediction.confidence)

    def save(self, folder):
        for number, model in enumerate(self.models):
            deeplo.save_model(model, folder / str(number))

    @classmethod
    def load(cls, folder):
        return cls([deeplo.load_model(folder / str(number)) for number in range(2)])


@dataclass
class Scripted:
    """A model that does as it is told, so that tests can watch the runner. Each fit adds a line to $FITS."""

    raises_on: tuple[int, ...] = ()
    dies_on: tuple[int, ...] = ()
    stops_early: bool = False
    steps: int = 0

    def check(self, task, have):
        return Offers(stops_early=self.stops_early)

    def fit(self, data, context, start=None):
        print("chatter from a library")
        for step in range(1, self.steps + 1):
            context.emit(deeplo.Point("Doubts", step, {"few": 1 / step}))
        context.emit(deeplo.Measure("temperature", 1.5))
        context.emit(deeplo.Matrix("Noise", ["a"], ["a", "b"], [[0.875, 0.125]]))
        if "FITS" in os.environ:
            seen = {"train": data.main.train, "stop": data.main.stop, "pool": data.pool}
            line = {name: [example.id for example in part] for name, part in seen.items()}
            line |= {"seed": context.seed, "pid": os.getpid(), "pool_labels": sum(len(e.labels) for e in data.pool)}
            with Path(os.environ["FITS"]).open("a") as fits:
                fits.write(json.dumps(line) + "\n")
        while str(context.seed) in os.environ.get("HANGS_ON", "").split():
            time.sleep(0.05)
        if context.seed in self.raises_on:
            raise RuntimeError(f"seed {context.seed} is unlucky")
        if "DIES_ONCE" in os.environ and (mark := Path(os.environ["DIES_ONCE"], str(context.seed))).exists():
            mark.unlink()
            os.kill(os.getpid(), 9)
        if context.seed in self.dies_on:
            os.kill(os.getpid(), 9)
        return Fit(Nouns())


@deeplo.register
class Nouns:
    kind = "toy_nouns"

    def predict(self, examples, target="main"):
        for example in examples:
            if example.labels:
                raise RuntimeError("predict was shown gold labels")
            yield Prediction(("NOUN",) * len(example.input), 0.5)

    def save(self, folder):
        pass

    @classmethod
    def load(cls, folder):
        return cls()
