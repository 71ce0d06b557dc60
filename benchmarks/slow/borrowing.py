"""What related languages, an adapted encoder and label names give. The figures are in docs/borrowing.md.

python benchmarks/slow/borrowing.py [PART ...] [--compare] [--budget 5m] [--test-size N] [--only NAME ...]

By default each named technique is run once, in this process. With --compare, `deeplo compare` chooses among all
techniques in five minutes, which takes about five hours in all. SetFit's own run needs
`pip install setfit datasets==3.6.0 pyarrow==20.0.0`.
"""

import argparse
import csv
import random
import statistics
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import deeplo
from deeplo.compare.search_space import Combination
from deeplo.config.compose import Configs
from deeplo.core.read_options import ReadOptions
from deeplo.core.sampling import take_budget
from deeplo.core.system.files import read_json
from deeplo.corpora.tagging.ud import Treebank
from deeplo.datasets import ud_sample
from deeplo.datasets.downloads import Pin
from deeplo.runner.plan import make_plan
from deeplo.runner.run import Run
from deeplo.tasks import task_named

POS, NER, CLASSES = map(task_named, ("pos", "ner", "classification"))
EIGHT = ("estonian", "hungarian", "irish", "latin", "latvian", "lithuanian", "turkish", "ukrainian")
AFRICAN = ("amh", "hau", "ibo", "kin", "pcm", "swa", "wol", "yor")
with Path(__file__).with_name("borrowing_pins.tsv").open(encoding="utf-8") as pins:
    PINS = {row["path"]: Pin(**row) for row in csv.DictReader(pins, delimiter="\t")}


def written(task, examples, name):
    task.write(examples, path := FOLDER / name)
    return path


def scored_file(task, examples, name):
    if OPTIONS.test_size:
        examples = take_budget(examples, task, OPTIONS.test_size, None)[0]
    return written(task, examples, name)


def listed(paths):
    return f"[{','.join(repr(path.as_posix()) for path in paths)}]"


def scores(name, data, techniques, compares=None):
    """Print and return each technique's test score. With --compare, `compare` gets only the technique's data."""
    found = {}
    for technique, keys in techniques.items():
        began = time.monotonic()
        if OPTIONS.compare if compares is None else compares:
            inputs = [key for key in keys if key.startswith("dataset.")]
            best = deeplo.compare(*data, *inputs, f"budget={OPTIONS.budget}", f"out={FOLDER}/outputs").attrs["best"]
            result = read_json(Path(best) / "result.json")
        else:
            (job,) = make_plan([*data, *keys], False, Configs()).jobs
            result = Run(job, lambda progress: None).execute(Path(tempfile.mkdtemp(dir=FOLDER)), saves_model=False)
        found[technique] = result["metrics"]["test"][result["primary"]]
        members = result.get("members", [result["choices"]])
        chosen = "; ".join(
            str(Combination(*(each.get(key, "none") for key in Combination._fields))) for each in members
        )
        print(f"{name:24}{technique:24}{found[technique]:.4f}  {time.monotonic() - began:5.0f} s  {chosen}", flush=True)
    return found


def show_means(name, rows):
    for technique in rows[0]:
        print(f"{name + ', mean':24}{technique:24}{statistics.mean(row[technique] for row in rows):.4f}", flush=True)


def among(names):
    return [name for name in names if not OPTIONS.only or name in OPTIONS.only]


def treebank(language):
    """Return the keys for the first 478 training tokens. Nothing of the language's own treebank is borrowed."""
    corpora = Treebank(language=language).load(POS)
    labelled, rest = take_budget(corpora["train"].examples, POS, 478, None)
    train, test = written(POS, labelled, "train.conllu"), scored_file(POS, corpora["test"].examples, "test.conllu")
    without = [f"dataset.related_without={language}"] if language in EIGHT else []
    return ["task=pos", f"dataset.train={train}", f"dataset.test={test}", *without], rest


def pos():
    techniques = {"related=ud": ["model=pretrained", "strategy=transfer", "dataset.related=ud"]}
    if not OPTIONS.compare:
        alone = {"encoder": ["model=pretrained", "model.surface_weight=0"], "with surface": ["model=pretrained"]}
        techniques = alone | techniques
    show_means("pos", [scores(language, treebank(language)[0], techniques) for language in among(EIGHT)])
    for language in [] if OPTIONS.compare else among(("maltese", "wolof")):
        scores(language, treebank(language)[0], techniques)


def shuffled():
    """Every tenth treebank of the sample is the related data, with its tags dealt out at random."""
    rows = []
    for language in among(EIGHT):
        files = []
        for name in [name for name in ud_sample.LICENCES if ud_sample.language_of(name) not in EIGHT][::10]:
            source = POS.read(ud_sample.sample_file(name), ReadOptions(), name).examples
            labels = POS.label_type.shuffled([example.label for example in source], random.Random(0))
            source = [replace(each, labels={"main": label}) for each, label in zip(source, labels, strict=True)]
            files.append(written(POS, source, f"{name}.conllu"))
        model, related = f"model={OPTIONS.model or 'pretrained'}", f"dataset.related={listed(files)}"
        techniques = {"alone": [model], "shuffled sources": [model, "strategy=transfer", related]}
        rows.append(scores(language, treebank(language)[0], techniques))
    show_means("shuffled", rows)


def adaptation():
    """The raw text is the rest of the training file. The encoder is adapted once, and `compare` finds it cached."""
    for language in among(("maltese", "wolof")):
        data, rest = treebank(language)
        (raw := FOLDER / "raw.txt").write_text("".join(f"{' '.join(each.input)}\n" for each in rest), encoding="utf-8")
        text = [f"strategy.minutes={OPTIONS.minutes}", f"dataset.unlabelled={raw}"]
        techniques = {"with surface": [], "adapted": ["strategy=adapt_encoder", *text]}
        scores(language, [*data, "model=pretrained", f"trainer.threads={OPTIONS.threads}"], techniques, compares=False)
        if OPTIONS.compare:
            scores(language, [*data, *text, "strategy=adapt_encoder,transfer,self_training"], {"compare": []})


def ner():
    rows, model = [], f"model={OPTIONS.model or 'pretrained'}"
    for language in among(("hau", "ibo", "swa", "yor")):
        test = NER.read(PINS[f"data/{language}/test.txt"].fetch(), ReadOptions(), "test").examples
        others = listed(PINS[f"data/{other}/train.txt"].fetch() for other in AFRICAN if other != language)
        data = ["task=ner", f"dataset.train={PINS[f'data/{language}/train.txt'].fetch()}", "dataset.size=1000"]
        data.append(f"dataset.test={scored_file(NER, test, 'test.tsv')}")
        techniques = {"alone": [model], "related": [model, "strategy=transfer", f"dataset.related={others}"]}
        rows += [scores(f"{language}, draw {n}", [*data, f"seed={n}"], techniques) for n in range(1, OPTIONS.draws + 1)]
    show_means("ner", rows)


def intents_of(corpus, split):
    texts, labels = (PINS[f"Datasets/{corpus}/{split}/{name}"].lines() for name in ("seq.in", "label"))
    return CLASSES.corpus(split, zip(texts, labels, strict=True)).examples


def few_shot():
    """Yield a name, and the training and test examples, of each published split."""
    for name in among([f"{corpus}/{shots}" for corpus in ("BANKING77", "CLINC150") for shots in (5, 10)]):
        corpus, shots = name.split("/")
        yield name, intents_of(corpus, f"train_{shots}"), intents_of(corpus, "test")


def intent_keys(train, test):
    files = written(CLASSES, train, "train.csv"), scored_file(CLASSES, test, "test.csv")
    return (
        "task=classification",
        f"dataset.train={files[0]}",
        f"dataset.test={files[1]}",
        "dataset.near_duplicates=false",
    )


def intents():
    english = "model=pretrained_english"
    techniques = {"with names and TF-IDF": [english]}
    if not OPTIONS.compare:
        techniques = {"encoder": [english, "model.surface_weight=0", "model.label_names=false"]} | techniques
    for name, train, test in few_shot():
        scores(name, intent_keys(train, test), techniques)


def contrastive():
    """Set contrastive fine-tuning beside SetFit, with the same encoder and as many steps."""
    import setfit

    import datasets

    for name, train, test in few_shot():
        keys = {"contrastive": ["model=pretrained_contrastive", "model.english=true"]}
        scores(name, intent_keys(train, test), keys)
        began, test = time.monotonic(), test[: OPTIONS.test_size]
        model = setfit.SetFitModel.from_pretrained("sentence-transformers/all-mpnet-base-v2")
        table = datasets.Dataset.from_list([{"text": each.input, "label": each.label} for each in train])
        arguments = setfit.TrainingArguments(output_dir=str(FOLDER / "setfit"), max_steps=100)
        setfit.Trainer(model, arguments, train_dataset=table).train()
        guesses = model.predict([each.input for each in test])
        accuracy = statistics.mean(float(guess == each.label) for guess, each in zip(guesses, test, strict=True))
        print(f"{name:24}{'SetFit':24}{accuracy:.4f}  {time.monotonic() - began:5.0f} s")


PARTS = {part.__name__: part for part in (pos, shuffled, adaptation, ner, intents, contrastive)}
parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; by default all")
parser.add_argument("--compare", action="store_true")
parser.add_argument("--budget", default="5m", help="of each comparison")
parser.add_argument("--test-size", type=int, help="score only so many tokens or texts from the start of each test set")
parser.add_argument("--only", nargs="+", help="languages, or splits such as BANKING77/5")
parser.add_argument("--model", help="for shuffled and ner")
parser.add_argument("--draws", type=int, default=3)
parser.add_argument("--minutes", type=float, default=20)
parser.add_argument("--threads", type=int, default=2)

if __name__ == "__main__":
    OPTIONS = parser.parse_args(sys.argv[1:])
    with tempfile.TemporaryDirectory() as scratch:
        FOLDER = Path(scratch)
        for part in OPTIONS.parts or PARTS:
            PARTS[part]()
