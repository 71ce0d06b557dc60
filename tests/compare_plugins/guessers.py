"""Classifiers of known quality. Each text starts with its own class, which they read off or get wrong on purpose."""

import json
import os
import random
import time
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

import deeplo
from deeplo import Fit, Offers, Prediction, Progress, Refusal


@dataclass
class Guesser:
    name: str
    accuracy: float = 0.5
    trouble: str | None = None

    def check(self, task, have):
        return Offers(probabilities=True)

    def fit(self, data, context, start=None):
        if "FITS" in os.environ:
            seen = {"name": self.name, "pid": os.getpid(), "train": [each.input for each in data.main.train]}
            with Path(os.environ["FITS"]).open("a") as fits:
                fits.write(json.dumps(seen) + "\n")
        while self.trouble in ("hangs", "drags"):
            time.sleep(0.02)
            if self.trouble == "drags":
                context.emit(Progress("dragging", 1))
        if self.trouble == "raises":
            raise RuntimeError("a bug")
        if self.trouble == "overflows" and len(data.main.train) >= 100:
            raise MemoryError("too many examples")
        if self.trouble == "dies":
            os.kill(os.getpid(), 9)
        return Fit(Guesses(self.name, self.accuracy))


@deeplo.register
@dataclass
class Guesses:
    kind = "guesses"
    name: str
    accuracy: float

    def predict(self, examples, target="main"):
        for example in examples:
            is_right = random.Random(self.name + example.input).random() < self.accuracy
            column = int(example.input.startswith("b") == is_right)
            yield Prediction("ab"[column], 0.99, ("a", "b"), np.array([[0.99, 0.01], [0.01, 0.99]][column]))

    def save(self, folder):
        (folder / "guesses.json").write_text(json.dumps([self.name, self.accuracy]))

    @classmethod
    def load(cls, folder):
        return cls(*json.loads((folder / "guesses.json").read_text()))


@dataclass
class Boost:
    model: deeplo.Learner
    gain: float
    needs: str | None = None

    def check(self, task, have):
        if not isinstance(self.model, Guesser):
            return Refusal("needs a guesser")
        if self.needs and self.needs not in have:
            return Refusal("needs a pool", needs=self.needs)
        return self.model.check(task, have)

    def fit(self, data, context, start=None):
        return replace(self.model, accuracy=self.model.accuracy + self.gain).fit(data, context)
