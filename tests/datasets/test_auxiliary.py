import pytest

from deeplo import InputError
from deeplo.datasets.auxiliary import load_auxiliaries, with_columns
from deeplo.datasets.dataset import Auxiliary, Dataset
from deeplo.datasets.draw import draw
from deeplo.tasks import task_named

NER = task_named("ner")


def targets(dataset):
    auxiliaries = load_auxiliaries(dataset, NER)
    drawn = draw(dataset, with_columns(dataset.load(NER), auxiliaries), NER, seed=1)
    main = drawn.target(drawn.whole, stops_early=True)
    return {"main": main} | {name: each.target(main, drawn.held_out) for name, each in auxiliaries.items()}


def test_a_column_of_the_same_file_stays_within_the_budget(write):
    path = write("both.tsv", "".join(f"w{n}\tX{n}\tO\nv\tY\tB-PER\nu\tZ\tO\n\n" for n in range(30)))
    found = targets(Dataset(train=path, size=31, auxiliary={"tags": Auxiliary(task="pos", column=2)}))
    assert [each.id for each in found["tags"].train] == [each.id for each in found["main"].train]
    for example in found["tags"].train:
        assert example.labels["tags"] == (example.input[0].replace("w", "X"), "Y", "Z")[: len(example.input)]


def test_an_auxiliary_file_loses_the_texts_that_are_scored(write):
    train, test = write("train.tsv", "a\tO\n\nb\tB-X\n"), write("test.tsv", "c\tO\n")
    found = targets(Dataset(train=train, test=test, auxiliary=write("more.tsv", "c\tO\n\nd\tB-Y\n")))["auxiliary"]
    assert [(each.input, each.labels) for each in found.train] == [(("d",), {"auxiliary": ("B-Y",)})]


def test_a_bad_auxiliary_file_is_named(write, tagged):
    with pytest.raises(InputError, match=r"more\.tsv:2"):
        targets(Dataset(train=tagged(layer="entity"), auxiliary=write("more.tsv", "a\tO\nb\n")))
