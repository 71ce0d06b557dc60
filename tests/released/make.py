"""Store what today's deeplo stores, from generated data: PYTHONPATH=tests python tests/released/make.py NEW_FOLDER

Run it when a format changes or a kind of model is added, and commit the folder. Earlier folders are never rewritten.
"""

import contextlib
import gzip
import io
import json
import shutil
import sys
import tempfile
from pathlib import Path
from unittest import mock

import deeplo
from deeplo.cli.main import main
from deeplo.core.labels.tokens import Tags
from deeplo.models.classification import linear
from deeplo.models.ensemble import Ensemble
from manual_files import check_every_row, read_table, write_missing, write_table
from tiny_encoder import save_encoder

VECTORS = "embeddings=svd embeddings.dimension=4"
TAGGER = "task=ner model=char_bilstm"
MODELS = {
    "bilstm_max": f"task=classification model=bilstm_max {VECTORS}",
    "char_bilstm": f"{TAGGER} {VECTORS}",
    "char_bilstm-low_rank": f"{TAGGER} model.head=crf model.recurrence.cell=gru model.recurrence.rank=1",
    "crf": f"task=pos model=crf {VECTORS}",
    "crf-srl": "task=srl model=crf",
    "fasttext": "task=classification model=fasttext",
    "frequent_labels": "task=multilabel model=majority",
    "gazetteer": "task=ner model=gazetteer dataset.gazetteers=lists",
    "glosser": "task=glossing model=glosser",
    "highway_lstm": "task=srl model=highway_lstm",
    "hmm": "task=pos model=hmm",
    "icon_lstm": f"task=language_modelling model=icon_lstm dataset.icons=toy {VECTORS}",
    "identity": "task=normalization model=identity",
    "linear_sets": "task=multilabel model=tfidf",
    "log_bilinear": f"task=language_modelling model=log_bilinear {VECTORS}",
    "lookup": "task=normalization model=lookup",
    "lstm": f"task=language_modelling model=lstm {VECTORS}",
    "majority": "task=pos model=majority",
    "mean_vectors": f"task=classification model=mean_vectors {VECTORS}",
    "multitask": f"{TAGGER} strategy=multitask dataset.auxiliary.spelling.task=normalization "
    "dataset.auxiliary.spelling.train=spellings.tsv",
    "ngram": "task=language_modelling model=ngram",
    "nmt": "task=translation model=nmt model.min_updates=1",
    "phrase_based": "task=translation model=phrase_based model.tuning_rounds=0",
    "parser": "task=treebank model=pretrained model.encoder=encoder dataset=files dataset.train=tags.conllu "
    "dataset.test=tags-test.conllu",
    "pretrained": "task=pos model=pretrained model.encoder=encoder model.head=crf",
    "pretrained_linear": "task=ner model=pretrained model.encoder=encoder",
    "pretrained_linear-classes": "task=classification model=pretrained model.encoder=encoder",
    "rewrite": "task=normalization model=rewrite",
    "rnn": "task=copying dataset=copying dataset.lag=2 dataset.sequences=20 model=rnn",
    "rnn_regressor": "task=addition dataset=addition dataset.steps=4 dataset.sequences=20 model=rnn",
    "seq2seq": "task=normalization model=seq2seq model.min_updates=1",
    "stacked": "task=ner model=crf strategy=noisy_first dataset.size=30",
    "tfidf": "task=classification model=tfidf",
    "window_bilstm": f"task=ner model=window_bilstm {VECTORS}",
    "word_glosses": "task=glossing model=word_glosses",
}
STUDIES = [
    "-m task=pos dataset.train=few.conllu dataset.folds=3 model=majority,hmm",
    "task=ner dataset=toy dataset.sentences=24 dataset.size=30 model=hmm strategy=active strategy.rounds=1",
    "compare task=pos dataset.train=few.conllu model=hmm strategy=supervised embeddings=none dataset.folds=3 budget=1m",
    "distil run=BEST input=raw.txt model=majority",
]
SUGGEST = "suggest task=pos model=hmm dataset.unlabelled=raw.txt size=20"


def run(words):
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        status = main([*words.split(), "--json"])
    if status:
        sys.exit(f"deeplo {words} failed")
    return json.loads(printed.getvalue())


def tiny(words):
    data = "" if "dataset=" in words else "dataset=toy dataset.sentences=12"
    model = run(f"{words} {data} --cfg job")["config"]["model"]
    widths = [key for key in model if key.endswith("_size") and key != "vocabulary_size" and model[key]]
    return " ".join([words, data, "trainer.max_epochs=2", *(f"model.{key}=4" for key in widths)])


def inputs_of(result):
    with gzip.open(Path(result["path"], "test.jsonl.gz")) as lines:
        inputs = [json.loads(line)["input"] for line in lines][:2]
    return [[f"[{first}]", *rest] for first, *rest in inputs] if result["choices"]["task"] == "srl" else inputs


def predictions(model, inputs):
    made = deeplo.load(model).predict(inputs)
    return {
        "inputs": inputs,
        "labels": [each.label for each in made],
        "confidences": [each.confidence for each in made],
    }


def write_without_trees(name):
    """The network that scores arcs has megabytes of weights, so the stored parser has only the other layers."""
    write_missing(name, "treebank")
    rows = [line.split("\t") for line in Path(name).read_text().split("\n")]
    Path(name).write_text("\n".join("\t".join([*row[:6], "_", "_", *row[8:]] if row[1:] else row) for row in rows))


def store_models(folder):
    write_without_trees("tags.conllu")
    write_without_trees("tags-test.conllu")
    save_encoder(Path("encoder"))
    write_missing("spellings.tsv", "normalization")
    write_missing("lists", "ner")
    inputs = {}
    for name, words in MODELS.items():
        (result,) = run(tiny(words))["runs"]
        shutil.copytree(Path(result["path"], "model"), folder / name)
        inputs[name] = inputs_of(result)
    members = [deeplo.load_model(folder / name) for name in ("hmm", "majority")]
    deeplo.save_model(Ensemble(members, Tags()), folder / "ensemble", task="pos")
    with mock.patch.multiple(linear, MOST_DENSE_CLASSES=1, _MOST_DENSE_WEIGHTS=0):
        deeplo.TextClassifier().fit(inputs["tfidf"], ["a", "b"]).save(folder / "tfidf-sparse")
    inputs |= {"ensemble": inputs["hmm"], "tfidf-sparse": inputs["tfidf"]}
    return {name: predictions(folder / name, each) for name, each in inputs.items()}


def store_studies():
    """What each command answered, by its study's folder."""
    answers, answer = {}, {}
    for words in STUDIES:
        answer = run(f"{words} workers=1".replace("BEST", f"outputs/runs/{Path(answer.get('best') or '').name}"))
        answers[Path(answer["report"]).parent.name] = {
            "metrics": [each["metrics"] for each in answer["runs"]],
            "comparisons": answer["comparisons"],
            "best": answer.get("best") and Path(answer["best"]).name,
        }
        for path in Path(answer["report"]).parent.iterdir():
            if path.name != "study.json":  # from which the others are rebuilt
                path.unlink()
    return answers


def store_batches():
    """One batch that was accepted, and one in each format that is labelled, and has since been moved with its files."""
    run(f"{SUGGEST} dataset.train=few.conllu output=first.xlsx")
    check_every_row("first.xlsx")
    run("accept input=first.xlsx output=more.conllu")
    Path("first.xlsx").unlink()
    counts = {}
    for name in ("batch.xlsx", "batch.csv"):
        counts[name] = run(f"{SUGGEST} dataset.train=more.conllu output={name}")["counts"]
        check_every_row(name)
        header, *rows = read_table(Path(name))
        write_table(Path(name), [[cell.replace(str(Path.cwd()), "/made/elsewhere") for cell in header], *rows])
    return counts


if __name__ == "__main__":
    release = Path(sys.argv[1]).absolute()
    release.mkdir()
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        expected = {"models": store_models(release / "models")}
    with contextlib.chdir(release):
        write_missing("few.conllu", "pos")
        write_missing("raw.txt", "pos")
        expected |= {"studies": store_studies(), "batches": store_batches()}
        shutil.rmtree("outputs/work")
        for lock in Path("outputs/batches").glob(".*.lock"):
            lock.unlink()
        Path("expected.json").write_text(json.dumps(expected) + "\n")
