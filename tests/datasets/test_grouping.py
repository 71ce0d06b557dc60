"""Near-duplicates, named groups and documents stay on one side of every split."""

import random
from dataclasses import replace

import pytest

from deeplo import InputError
from deeplo.corpora.generated.toy import Toy
from deeplo.datasets.dataset import Dataset
from deeplo.datasets.splits import draw
from deeplo.tasks import task_named

CLASSIFICATION, POS, NORMALIZATION = map(task_named, ("classification", "pos", "normalization"))
RNG = random.Random(0)
TEXTS = [" ".join("".join(RNG.choices("aeiklmnost", k=5)) for _ in range(8)) for _ in range(60)]
LABELLED = [(text, "ab"[number % 2]) for number, text in enumerate(TEXTS)]


def table(rows, header="text,label"):
    return "\n".join([header, *map(",".join, rows)]) + "\n"


def drawn(dataset, task=CLASSIFICATION):
    return draw(dataset, dataset.load(task), task, 1)


def trials(dataset, task=CLASSIFICATION):
    """Pairs of what is learnt from and what is scored or stopped on, held out and in folds."""
    held, folded = drawn(dataset, task), drawn(replace(dataset, folds=4), task)
    target = held.target(held.whole, stops_early=True)
    return [(target.train, target.stop), *((each.labelled, each.scored["dev"]) for each in (held.whole, *folded.folds))]


def sides_share(dataset, part, task=CLASSIFICATION):
    return any(set(map(part, train)) & set(map(part, scored)) for train, scored in trials(dataset, task))


def stem(example):
    return example.input.lower()[:23]


def said(result):
    return " ".join(notice.message for notice in result.notices)


def test_near_duplicates_stay_on_one_side(write):
    rows = [(copy, label) for text, label in LABELLED for copy in (text, text.upper(), f"{text} 42", f"{text} so")]
    dataset = Dataset(train=write("train.csv", table(rows)))
    assert not sides_share(dataset, stem)
    assert sides_share(replace(dataset, near_duplicates=False), stem)


def test_the_draw_is_unchanged_where_nothing_merges(write):
    dataset = Dataset(train=write("train.csv", table(LABELLED)))
    assert trials(dataset) == trials(replace(dataset, near_duplicates=False))


def test_near_duplicates_of_scored_text_leave_the_pool(write):
    train = write("train.csv", table([*LABELLED[:40], (TEXTS[50].title(), ""), (TEXTS[45], "")]))
    raw = write("raw.txt", f"{TEXTS[51]} indeed\n{TEXTS[46]}\n")
    pool = drawn(Dataset(train=train, test=write("test.csv", table(LABELLED[50:])), unlabelled=raw)).pool
    assert {example.input for example in pool} == {TEXTS[45], TEXTS[46]}


def test_a_templated_file_is_still_split_and_that_is_said(write):
    rows = [(f"this was a {label} film {number}", label) for label in ("fine", "poor") for number in range(10)]
    result = drawn(Dataset(train=write("train.csv", table(rows)), folds=5))
    assert [len(fold.scored["dev"]) for fold in result.folds] == [4] * 5
    assert "20 of 20 texts" in said(result)


@pytest.mark.parametrize("copies", [(9, 8, 7, 6), (20, 9, 8, 7, 6, 5)])
def test_a_few_templates_with_a_label_each_stay_whole(write, copies):
    rows = [(f"{TEXTS[n]} {number}", "ab"[n % 2]) for n, count in enumerate(copies) for number in range(count)]
    dataset = Dataset(train=write("train.csv", table(rows)))
    for trial in (drawn(dataset).whole, *drawn(replace(dataset, folds=4)).folds):
        train, dev = (
            {each.input.rpartition(" ")[0] for each in part} for part in (trial.labelled, trial.scored["dev"])
        )
        assert not train & dev
    assert drawn(dataset).meaningless is None


def test_named_groups_stay_whole_and_their_shared_texts_are_not_learnt(write):
    rows = [(f"d{number // 5}", *row) for number, row in enumerate(LABELLED)]
    rows += [(f"d{number}", "yours sincerely", "a") for number in range(12)]
    dataset = Dataset(train=write("train.csv", table(rows, "doc_id,text,label")))
    assert not sides_share(dataset, lambda example: example.document)
    assert not any({e.input for e in train} & {e.input for e in scored} for train, scored in trials(dataset)[1:])
    budget = drawn(replace(dataset, size=8, folds=2))
    assert not {each.document for each in budget.pool} & {each.document for each in budget.whole.labelled}


def test_too_few_named_groups_for_the_folds_is_an_error(write):
    train = write("train.csv", table([(f"d{n % 3}", *row) for n, row in enumerate(LABELLED)], "doc_id,text,label"))
    with pytest.raises(InputError, match="there are 3") as error:
        drawn(Dataset(train=train, folds=5))
    assert error.value.key == "dataset.folds"
    assert len({example.document for example in drawn(Dataset(train=train)).whole.scored["dev"]}) == 1


@pytest.mark.parametrize("name", ["doc_id", "Dokument", "Doc Nr.", "document_number"])
def test_a_document_that_is_named_only_in_its_first_row_stays_whole(write, name):
    rows = [("" if n % 6 else f"d{n}", *row) for n, row in enumerate(LABELLED)]
    dataset = Dataset(train=write("train.csv", table(rows, f"{name},text,label")))
    assert not sides_share(dataset, lambda example: TEXTS.index(example.input) // 6)


def documents(count):
    sentences = ["".join(f"{word}\t{word[0].upper()}\n" for word in text.split()) + "\n" for text in TEXTS]
    return "".join("-DOCSTART-\tX\n\n" * (n % (60 // count) == 0) + each for n, each in enumerate(sentences))


def test_marked_documents_stay_whole_or_it_is_said_that_they_are_too_few(write):
    assert not sides_share(Dataset(train=write("ten.tsv", documents(10))), lambda example: example.document, POS)
    with pytest.raises(InputError, match="there are 4") as error:
        drawn(Dataset(train=write("four.tsv", documents(4)), folds=5), POS)
    assert error.value.key == "dataset.folds"
    assert "The 2 documents" in said(drawn(Dataset(train=write("two.tsv", documents(2)), folds=5), POS))


@pytest.mark.parametrize("split", ["dev", "test"])
def test_texts_that_are_scored_leave_train(write, split):
    scored = write("scored.csv", table([*LABELLED[37:], (TEXTS[0].title(), "a")]))
    result = drawn(Dataset(train=write("train.csv", table(LABELLED[:40])), **{split: scored}))
    assert [example.input for example in result.whole.labelled] == TEXTS[1:37]
    assert len(result.whole.scored[split]) == 24
    assert f"4 examples of train are also in {split}" in said(result)


def test_a_text_that_only_a_chain_links_to_test_stays_in_train(write):
    near, far = (" ".join(["so"] * changed + TEXTS[59].split()[changed:]) for changed in (2, 4))
    train = write("train.csv", table([*LABELLED[:40], (near, "a"), (far, "a")]))
    labelled = drawn(Dataset(train=train, test=write("test.csv", table(LABELLED[40:])))).whole.labelled
    assert [example.input for example in labelled[40:]] == [far]


def test_texts_of_test_are_neither_stopped_on_nor_trained_on_by_way_of_dev(write):
    parts = {"train": LABELLED[:20], "dev": LABELLED[20:45], "test": LABELLED[40:]}
    dataset = Dataset(**{split: write(f"{split}.csv", table(rows)) for split, rows in parts.items()})
    assert [example.input for example in drawn(dataset).dev_file] == TEXTS[20:40]
    assert [example.input for example in drawn(replace(dataset, train_on_dev=True)).whole.labelled] == TEXTS[:40]


def test_a_named_group_of_test_leaves_train(write):
    rows = [(f"d{number // 10}", *row) for number, row in enumerate(LABELLED)]
    train, test = (write(f"{n}.csv", table(part, "doc_id,text,label")) for n, part in enumerate((rows[:45], rows[45:])))
    assert len(drawn(Dataset(train=train, test=test)).whole.labelled) == 40


def test_a_test_file_that_holds_all_of_train_is_an_error(write):
    with pytest.raises(InputError) as error:
        drawn(Dataset(train=(train := write("train.csv", table(LABELLED))), test=train))
    assert error.value.key == "dataset.test"


def test_published_splits_and_word_pairs_keep_their_repeats(write):
    corpora = dict(Toy().load(POS))
    corpora["test"] = corpora["train"]
    assert tuple(draw(Toy(), corpora, POS, 1).whole.labelled) == corpora["train"].examples
    pairs = write("pairs.tsv", "old\tnew\nvnd\tund\nvns\tuns\nvnd\tund\n")
    assert len(drawn(Dataset(train=pairs, test=pairs, text_column="old"), NORMALIZATION).whole.labelled) == 3


@pytest.mark.parametrize(
    ("task", "content"),
    [("classification", table([(text, "a") for text in TEXTS])), ("ner", "we\tO\nleft\tO\n\nit\tO\nrained\tO\n")],
)
def test_a_train_file_with_one_label_is_refused(deeplo, write, task, content):
    train = write("train.csv" if task == "classification" else "train.tsv", content)
    ran = deeplo(f"task={task}", f"dataset.train={train}", "--json")
    assert (ran.status, ran.json["error"]["key"]) == (2, "dataset.train")


def test_a_scored_part_with_one_label_is_refused(deeplo, write):
    train, test = write("train.csv", table(LABELLED[:40])), write("test.csv", table(LABELLED[40::2]))
    assert drawn(Dataset(train=train, test=test)).meaningless.key == "dataset.test"
    assert drawn(Dataset(train=train)).meaningless is None
    skewed = write("skewed.csv", table([*LABELLED[::2], LABELLED[1]]))
    assert drawn(Dataset(train=skewed)).meaningless.key == "dataset.folds"
    ran = deeplo("task=classification", f"dataset.train={train}", f"dataset.test={test}")
    assert ran.status != 0
    assert "same label" in ran.err
