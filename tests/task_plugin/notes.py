"""A plug-in task with two layers, one of which has a label type of its own, and a model for it."""

import json
from dataclasses import asdict, dataclass, replace

import numpy as np

import deeplo


@deeplo.register
class NameSet(deeplo.LabelType):
    """A frozenset of names. A prediction's `probabilities` give the chance of each name, and need not sum to 1."""

    name = "name_set"

    def to_json(self, label):
        return sorted(label)

    def from_json(self, value):
        return frozenset(value)

    def show(self, label):
        return ("; ".join(sorted(label)) or "none",)

    def parse(self, cells):
        return frozenset(name.strip() for name in cells[0].split(";")) - {"none", ""}

    def names(self, label):
        return label

    def score(self, records, weights=None):
        matched, predicted, gold = (
            sum(records.total(side + name, weights) for name in records.suffixes(side))
            for side in ("matched:", "predicted:", "gold:")
        )
        return {"f1": 2 * matched / (predicted + gold) if predicted + gold else None}

    def distributions(self, prediction):
        return None  # so queries and calibration go by the confidence of the whole set

    def combine(self, predictions):
        chances = [dict(zip(each.classes, each.probabilities, strict=True)) for each in predictions]
        names = sorted(set().union(*chances))
        return likely_names(names, np.mean([[own.get(name, 0) for name in names] for own in chances], axis=0))


def likely_names(names, chances):
    label = frozenset(name for name, chance in zip(names, chances, strict=True) if chance > 0.5)
    return deeplo.Prediction(label, float(np.maximum(chances, 1 - chances).prod()), tuple(names), chances)


@deeplo.register
class Notes(deeplo.Task):
    """Files are JSON lines, such as {"text": "rain again", "topics": ["weather"], "mood": "sad"}."""

    name = "notes"
    kind = "notes"
    label_type = deeplo.Layers({"topics": NameSet(), "mood": deeplo.Class()})
    primary = "topics_f1"

    def example(self, name, text, label=None):
        return deeplo.Example(name, text, text, {"main": label} if label else {})

    def read(self, path, options, name):
        rows = map(json.loads, path.read_text("utf-8").splitlines())
        examples = [
            self.example(f"{name}:{n}", row["text"], self.label_type.from_json(row)) for n, row in enumerate(rows)
        ]
        return deeplo.Corpus(tuple(example for example in examples if example.labels))

    def read_unlabelled(self, path, options, name):
        texts = path.read_text("utf-8").splitlines()
        return deeplo.Corpus(tuple(self.example(f"{name}:{n}", text) for n, text in enumerate(texts)))

    def write(self, examples, path):
        rows = ({"text": example.input} | self.label_type.to_json(example.label) for example in examples)
        path.write_text("".join(json.dumps(row) + "\n" for row in rows), "utf-8")

    def annotate(self, predict, source, output, options):
        if output is None:
            raise deeplo.InputError("Name a file for the answers, as in output=notes.jsonl.", key="output")
        examples = self.read_unlabelled(source, options, "input").examples
        pairs = zip(examples, predict(examples), strict=True)
        self.write([replace(example, labels={"main": guess.label}) for example, guess in pairs], output)
        return deeplo.Annotated(self.counts(examples), ())


@dataclass(frozen=True)
class WordVotes:
    """Reads every second word from `start`. Each word knows the share of its notes that had each topic and mood."""

    start: int

    def check(self, task, have):
        return deeplo.Offers(probabilities=True) if task.kind == "notes" else deeplo.Refusal("is made for notes")

    def fit(self, data, context, start=None):
        names, shares = {}, {}
        for layer, label_type in data.main.task.label_type.types.items():
            examples, seen = deeplo.layer_examples(data.main.train, layer), {}
            names[layer] = sorted({name for example in examples for name in label_type.names(example.label)})
            for example in examples:
                for word in example.input.split()[self.start :: 2]:
                    seen.setdefault(word, []).append([name in label_type.names(example.label) for name in names[layer]])
            shares[layer] = {word: np.mean(rows, axis=0).tolist() for word, rows in seen.items()}
        return deeplo.Fit(WordShares(self.start, names, shares))


@deeplo.register
@dataclass(frozen=True)
class WordShares:
    kind = "word_shares"

    start: int
    names: dict
    shares: dict

    def predict(self, examples, target="main"):
        for example in examples:
            topics, moods = (self._highest_shares(layer, example.input) for layer in ("topics", "mood"))
            moods, classes = moods / moods.sum(), tuple(self.names["mood"])
            mood = deeplo.Prediction(classes[moods.argmax()], float(moods.max()), classes, moods)
            yield deeplo.layered({"topics": likely_names(self.names["topics"], topics), "mood": mood})

    def _highest_shares(self, layer, text):
        known = [self.shares[layer][word] for word in text.split()[self.start :: 2] if word in self.shares[layer]]
        return np.max([[0.01] * len(self.names[layer]), *known], axis=0)

    def save(self, folder):
        (folder / "shares.json").write_text(json.dumps(asdict(self)), "utf-8")

    @classmethod
    def load(cls, folder):
        return cls(**json.loads((folder / "shares.json").read_text("utf-8")))
