import pytest

from deeplo import InputError
from deeplo.corpora.generated.toy import Toy
from deeplo.datasets.dataset import Dataset
from deeplo.datasets.resources.auxiliary import Auxiliary, load_auxiliaries, with_columns
from deeplo.datasets.splits import draw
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


def test_lemmas_of_the_main_file_come_only_from_the_sentences_that_are_trained_on(write):
    def row(number, word, lemma):
        return f"{number}\t{word}\t{lemma}\tX" + "\t_" * 5 + "\tNER=B-X\n"

    path = write(
        "a.conllu",
        "".join(row(1, f"a{n}", f"A{n}") + row(2, "b", "_") + row(3, f"c{n}", f"C{n}") + "\n" for n in range(30)),
    )
    found = targets(Dataset(train=path, size=31, auxiliary={"lemmas": Auxiliary(task="normalization", column="lemma")}))
    words = [word for sentence in found["main"].train for word in sentence.input if word != "b"]
    assert [(pair.input, pair.labels["lemmas"]) for pair in found["lemmas"].train] == [(w, w.upper()) for w in words]


def test_word_pairs_are_held_out_by_file_and_position(write):
    pairs = task_named("normalization")
    train, other = (write(f"{name}.tsv", "".join(f"{name}{n}\t{name}\n" for n in range(20))) for name in ("a", "b"))

    def kept(auxiliary):
        dataset = Dataset(train=train, auxiliary=auxiliary)
        drawn = draw(dataset, dataset.load(pairs), pairs, seed=1)
        (loaded,) = load_auxiliaries(dataset, pairs).values()
        return len(loaded.target(drawn.target(drawn.whole, False), drawn.held_out).train)

    assert (kept(other), kept(train)) == (20, 16)
    assert kept({"toy": Auxiliary(dataset=Toy(), size=50)}) == 50
