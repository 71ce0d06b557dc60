import pytest

from deeplo import InputError
from deeplo.core.examples import Corpus
from deeplo.core.needs import NOISY
from deeplo.corpora.classification.short_texts import Grocery, Yahoo
from deeplo.corpora.generated.toy import Toy
from deeplo.datasets.dataset import Dataset
from deeplo.datasets.downloads import Pin
from deeplo.datasets.resources.feedback import with_simulated_feedback
from deeplo.datasets.resources.noisy import load_noisy
from deeplo.datasets.splits import draw
from deeplo.resources.feedback import feedback_of
from deeplo.tasks import task_named

TASK = task_named("classification")
TRAIN = "product,category,aisle\n" + "".join(
    f"green tea no {n},{'tea' * (n > 1)},{'tea' if n % 2 else 'gum'}\n" for n in range(8)
)


def test_named_columns_are_read_and_never_taken_for_the_label(write):
    pool = write("pool.tsv", "Category\tproduct\nGum\tmint gum\n\toolong tea\nsoap\tbar of soap\n")
    dataset = Dataset(
        train=write("train.csv", TRAIN),
        unlabelled=pool,
        test=write("t.csv", "text,label\na,tea\n"),
        feedback="category",
        near_duplicates=False,
    )
    corpora = dataset.load(TASK)
    assert [(each.label, feedback_of(each)) for each in corpora["train"].examples[1:3]] == [
        ("tea", ("",)),
        ("gum", ("tea",)),
    ]
    drawn = draw(dataset, corpora, TASK, 1)
    assert [(each.file, each.line) for each in drawn.notices] == [(dataset.train, 2), (pool, 3), (pool, None)]
    assert "2 of 8 rows" in drawn.notices[0].message
    assert "train lacks, such as 'soap'." in drawn.notices[2].message

    assert NOISY in dataset.have()
    assert [(each.input, each.label) for each in load_noisy(dataset, TASK).examples(drawn.pool)] == [
        ("mint gum", "gum")
    ]


@pytest.mark.parametrize(
    ("pool", "name", "advice"),
    [("text\ntea\n", "categroy", "Did you mean category"), ("mint gum\n", "category", "header")],
)
def test_a_missing_column_is_an_error(write, pool, name, advice):
    with pytest.raises(InputError, match=f"dataset.feedback names {name}.*{advice}"):
        Dataset(train=write("train.csv", TRAIN), unlabelled=write("pool.txt", pool), feedback=name).load(TASK)


@pytest.mark.parametrize("errors", ["uniform", "confusable"])
def test_simulated_feedback_has_the_asked_share_wrong_and_spares_the_test_set(errors):
    kinds = [(f"{family} {family}{n}", f"{family[0]}{n}") for family in ("juice", "shampoo") for n in range(4)]
    corpus = Corpus(tuple(TASK.example("", *kind) for kind in kinds * 25))
    dataset = Dataset(feedback_noise=0.3, feedback_errors=errors)
    first, again, other = (
        with_simulated_feedback(dataset, {"train": corpus, "test": corpus}, seed) for seed in (1, 1, 2)
    )
    assert first == again != other
    assert first["test"] is corpus
    wrong = [(each.label, *feedback_of(each)) for each in first["train"].examples if (each.label,) != feedback_of(each)]
    assert len(wrong) == 60
    assert all(label[0] == cell[0] for label, cell in wrong) == (errors == "confusable")


@pytest.mark.parametrize(
    "settings",
    [{"feedback_noise": 30.0}, {"feedback_noise": 0.0, "feedback": "a"}, {"feedback": "a", "transductive": True}],
)
def test_settings_that_cannot_work_are_refused(settings):
    with pytest.raises(InputError, match="feedback"):
        Toy(**settings).require_fit_for(TASK)


def test_feedback_is_refused_for_tagging():
    with pytest.raises(InputError, match="for classification"):
        Toy(feedback_noise=0.0).load(task_named("pos"))


def test_grocery_drops_the_aisles_that_mean_nothing_and_repeated_names(write, monkeypatch):
    rows = "".join(f'{n},"Tea, no. {n % 5010}",{1 + (n == 0)},7\n' for n in range(5100))
    files = {"aisles.csv": "1,tea\n2,missing\n", "products.csv": rows + "9,Thing,2,1\n"}
    monkeypatch.setattr(Pin, "fetch", lambda pin: write(pin.path, files[pin.path]))
    train, test = (corpus.examples for corpus in Grocery().built_in(TASK).values())
    assert (len(train), len(test), len({each.input for each in train + test})) == (10, 5000, 5010)
    assert TASK.label_counts(train + test).keys() == {"tea"}


def test_yahoo_is_read_from_the_users_folder(write):
    folder = write("train.csv", '"5","Why?","A ""b""\\nc",""\n').parent
    write("test.csv", '"1","How?","",""\n')
    (example,) = Yahoo(folder=folder).built_in(TASK)["train"].examples
    assert (example.input, example.label) == ('Why? A "b" c', "5")
    write("test.csv", "class,title\n")
    with pytest.raises(InputError, match=r"test\.csv:1"):
        Yahoo(folder=folder).built_in(TASK)


def test_a_file_with_only_a_header_is_called_empty(write):
    with pytest.raises(InputError, match="no example"):
        Dataset(train=write("train.csv", "text,seller,label\n"), feedback="seller").load(TASK)
