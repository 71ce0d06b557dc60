import csv
import json
import random
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import f1_score

from deeplo import InputError, LabelSet, Prediction, check_learner
from deeplo.core.labels.sets import set_prediction
from deeplo.core.read_options import ReadOptions
from deeplo.core.records import Records
from deeplo.formats.batches.batch import key_of
from deeplo.labelling.ledger import Ledger
from deeplo.models.baselines.majority import Majority
from deeplo.models.classification.one_vs_rest import chosen_thresholds
from deeplo.models.classification.tfidf import Tfidf
from deeplo.tasks import task_named
from manual_files import check_every_row

TASK, SETS = task_named("multilabel"), LabelSet()
EXPECTED = [("rent is due", ("bills", "home")), ("nice day", ()), ("gas bill", ("bills",))]
FILES = {
    "semicolons.csv": "text,label\nrent is due,home; bills\nnice day,none\nnot read yet,\ngas bill,bills\n",
    "commas.tsv": "text\tthemes\nrent is due\thome,bills\nnice day\t-\nnot read yet\t\ngas bill\tbills\n",
    "python.csv": "text,label\nrent is due,\"['home', 'bills']\"\nnice day,[]\nnot read yet,\ngas bill,['bills']\n",
    "lists.jsonl": '{"text": "rent is due", "label": ["home", "bills"]}\n{"text": "nice day", "label": []}\n'
    '{"text": "not read yet", "label": null}\n{"text": "gas bill", "label": ["bills"]}\n',
    "zeros.csv": "id,text,home,bills\n1,rent is due,1,1\n2,nice day,0,0\n3,not read yet,,\n4,gas bill,0,1\n",
    "ticks.csv": "text,home,bills,none\nrent is due,x,X,\nnice day,,,x\nnot read yet,,,\ngas bill,,x,\n",
}


def read(path, **options):
    return TASK.read(path, ReadOptions(**options), "train")


@pytest.mark.parametrize("name", FILES)
def test_every_layout_gives_the_same_sets_and_keeps_none_apart_from_unlabelled(write, name):
    corpus = read(write(name, FILES[name]))
    assert [(each.input, each.label) for each in corpus.examples] == EXPECTED
    assert [each.input for each in corpus.unlabelled] == ["not read yet"]


@pytest.mark.parametrize(("name", "answer"), [*((name, "home; bills") for name in FILES), ("zeros.csv", "none")])
def test_an_answer_lands_in_its_row_in_the_files_own_layout(deeplo, write, name, answer):
    train, more = write(name, FILES[name]), write(f"more-{name}", "")
    assert deeplo("suggest", "task=multilabel", "model=majority", f"dataset.train={train}", "output=b.csv").status == 0
    with Path("b.csv").open(encoding="utf-8-sig") as file:
        header, row = csv.reader(file)
    with Path("b.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, [row[0], answer, *row[2:]]])
    check_every_row("b.csv")
    assert deeplo("accept", "input=b.csv", f"output={more}").status == 0
    assert read(more).examples[2].label == SETS.parse([answer])
    changed = set(more.read_text().splitlines()) - set(FILES[name].splitlines())
    assert len(changed) == 1


def test_a_column_of_zeros_and_ones_that_may_be_no_label_is_asked_about(write):
    path = write("a.csv", "text,reply,home,bills\nrent is due,1,1,1\nnice day,0,0,0\nlater on,1,,\ngas bill,0,0,1\n")
    with pytest.raises(InputError) as raised:
        read(path)
    assert raised.value.key == "dataset.label_column"
    for columns in ("home:bills", "bills+3"):
        assert [(each.input, each.label) for each in read(path, label_column=columns).examples] == EXPECTED


@pytest.mark.parametrize(
    "content", ["text,a,b\none two,1,0\nthree four,0,2\nfive six,1,1\n", "text,label\none two,a\nthree four,none; a\n"]
)
def test_an_unclear_cell_is_named(write, content):
    with pytest.raises(InputError) as raised:
        read(write("a.csv", content))
    assert raised.value.line == 3


def test_spellings_of_a_label_are_merged(write):
    corpus = read(write("a.csv", "text,label\none two,home; Home\nthree four,home;bills\n"))
    assert TASK.label_counts(TASK.harmonised({"train": corpus})["train"].examples) == {"home": 2, "bills": 1}


@given(st.sets(st.sampled_from(["a", "b c", "none", "x, y", "[z", "-", "p;q"])))
def test_a_set_survives_a_cell(names):
    assert SETS.from_rows(SETS.to_rows(tuple(sorted(names)))) == tuple(sorted(names))


def test_scores_equal_scikit_learns_under_weights():
    rng = np.random.default_rng(0)
    gold, guessed, weights = rng.random((40, 4)) < 0.3, rng.random((40, 4)) < 0.3, rng.integers(0, 3, 40) * 1.0
    sets = ([tuple(np.array(list("abcd"))[row]) for row in table] for table in (guessed, gold))
    scores = TASK.score(Records(list(map(SETS.record, *sets))), weights)
    for name, average in (("f1", "micro"), ("macro_f1", "macro")):
        assert scores[name] == pytest.approx(f1_score(gold, guessed, average=average, sample_weight=weights))


def test_the_threshold_is_as_good_as_any_other():
    rng = np.random.default_rng(1)
    chances = rng.random((60, 3)).round(1)
    truth = rng.random((60, 3)) < chances**2
    best = max(f1_score(truth, chances >= cut, average="micro") for cut in np.unique(chances))
    assert f1_score(truth, chances >= chosen_thresholds(chances, truth, False), average="micro") == pytest.approx(best)


def test_an_ensemble_votes_and_doubt_follows_the_closest_call():
    sure, torn = (set_prediction(("a", "b"), np.array(p), np.array(p) > 0.3) for p in ([0.9, 0.1], [0.9, 0.45]))
    assert SETS.combine([sure, torn, torn]).label == ("a", "b")
    assert SETS.combine([sure, torn, Prediction(("c",), 1.0)]).label == ("a",)
    assert SETS.uncertainty(torn, "breaking_ties") == pytest.approx(1 - 0.9 * (0.55 - 0.45))
    assert SETS.suspicion(sure, ("a", "b")) == pytest.approx(0.9)


@pytest.mark.parametrize("learner", [Majority(), Tfidf()], ids=["majority", "tfidf"])
def test_the_learners_keep_the_contract(learner):
    check_learner(learner, "multilabel")


def test_a_kept_model_finds_several_labels_or_none(deeplo, write):
    rng, words = random.Random(0), {"food": "bread", "sport": "tennis", "travel": "airport"}
    sets = [[name for name in words if rng.random() < 0.35] for _ in range(60)]
    texts = (" ".join([*map(words.get, names), *("".join(rng.sample("bcdfgklm", 4)) for _ in "abc")]) for names in sets)
    write("a.jsonl", "".join(json.dumps({"text": t, "label": s}) + "\n" for t, s in zip(texts, sets, strict=True)))
    run = deeplo("task=multilabel", "dataset.train=a.jsonl", "--json").runs[0]
    write("new.txt", "bread at the airport\nbcdf gklm\n")
    assert deeplo("predict", f"run={run['path']}", "input=new.txt").out == "food; travel\nnone\n"
    deeplo("predict", f"run={run['path']}", "input=a.jsonl", "output=b.jsonl")
    with Path("b.jsonl").open() as file:
        assert [(row["final_label"], row["label_source"]) for row in map(json.loads, file)] == [
            (s, "user") for s in sets
        ]


def test_a_comparison_scores_only_the_labels_that_no_model_chose(deeplo, write):
    rng, words = random.Random(0), {"food": "bread", "sport": "tennis"}
    sets = [[name for name in words if rng.random() < 0.5] for _ in range(36)]
    texts = [" ".join([*map(words.get, names), *("".join(rng.sample("cfgklmpq", 5)) for _ in "abc")]) for names in sets]
    write("a.jsonl", "".join(json.dumps({"text": t, "label": s}) + "\n" for t, s in zip(texts, sets, strict=True)))
    Ledger(Path("outputs")).note_batch(Path("b.csv"), "multilabel", [key_of(text) for text in texts[:6]], {})
    keys = ("model=tfidf", "embeddings=none", "strategy=supervised", "dataset.folds=2", "workers=1", "budget=10m")
    best = deeplo("compare", "task=multilabel", "dataset.train=a.jsonl", *keys, "--json").runs[-1]
    assert (best["counts"]["train"]["examples"], best["counts"]["dev"]["examples"]) == (36, 30)
    assert best["metrics"]["dev"]["f1"] > 0.9
