"""The rules of honest measurement."""

from dataclasses import replace

import pytest

from deeplo import InputError
from deeplo.corpora.generated.toy import Toy
from deeplo.datasets.dataset import Dataset
from deeplo.datasets.splits import draw
from deeplo.tasks import task_named

POS = task_named("pos")


def drawn(dataset, seed=1):
    return draw(dataset, dataset.load(POS), POS, seed)


def ids(examples):
    return {example.id for example in examples}


def test_the_seed_drives_a_random_draw_and_not_one_of_the_first():
    assert drawn(Toy(size=50)).whole == drawn(Toy(size=50)).whole != drawn(Toy(size=50), seed=0).whole
    first = Toy(size=50, sample="first")
    assert drawn(first).whole == drawn(first, seed=0).whole
    assert drawn(first).whole.labelled[0].id == "train:1"


def test_with_only_train_dev_is_neither_trained_nor_stopped_on_nor_in_the_pool(tagged):
    each = drawn(Dataset(train=tagged(sentences=100), size=200))
    target, dev = each.target(each.whole, stops_early=True), each.whole.scored["dev"]
    parts = [ids(part) for part in (target.train, target.stop, dev, each.pool)]
    assert all(parts)
    assert sum(map(len, parts)) == len(set.union(*parts)) == 100
    assert POS.counts([*target.train, *target.stop])["tokens"] == 200
    assert each.dev_source == "held_out"


def test_held_out_dev_is_the_same_for_every_budget(tagged):
    dataset = Dataset(train=tagged(), size=20)
    assert drawn(dataset).whole.scored == drawn(replace(dataset, size=90)).whole.scored


def test_a_learner_that_does_not_stop_early_trains_on_the_whole_budget():
    each = drawn(Toy(size=100))
    assert each.target(each.whole, stops_early=False).stop == ()
    assert each.target(each.whole, stops_early=True).train == each.whole.labelled


def test_dev_size_caps_dev_and_zero_takes_it_away():
    assert POS.counts(drawn(Toy(dev_size=30)).whole.scored["dev"])["tokens"] == 30
    without = drawn(Toy(size=100, dev_size=0))
    assert list(without.whole.scored) == ["test"]
    assert ids(without.target(without.whole, stops_early=True).stop) < ids(without.whole.labelled)


def test_held_out_texts_are_taken_out_of_the_pool(write):
    train, test = write("train.tsv", "a\tX\n\nb\tX\n"), write("test.tsv", "c\tX\nd\tX\n")
    pool = drawn(Dataset(train=train, test=test, unlabelled=write("raw.txt", "c d\ne f\n"))).pool
    assert [example.input for example in pool] == [("e", "f")]


def test_folds_score_each_labelled_example_once():
    each = drawn(Toy(size=300, folds=4))
    assert sorted(e.id for fold in each.folds for e in fold.scored["dev"]) == sorted(ids(each.whole.labelled))
    assert all(ids(fold.labelled) == ids(each.whole.labelled) - ids(fold.scored["dev"]) for fold in each.folds)


def test_a_budget_larger_than_the_data_is_said():
    assert "train has only" in drawn(Toy(size=10**6)).notices[0].message


def test_one_distinct_example_is_too_few_for_folds(write):
    with pytest.raises(InputError, match=r"dataset\.folds=2 needs"):
        drawn(Dataset(train=write("train.tsv", "a\tX\n\na\tX\n"), folds=2))
