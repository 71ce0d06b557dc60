import pytest

TRAIN = "text,label\ngood,pos\nbad,neg\n\ngood,neg\nfine,Pos\n"


def test_counts_labels_duplicates_and_problems(deeplo, write):
    write("train.csv", TRAIN)
    write("test.tsv", "neg\tbad\nodd\tso so\n")
    ran = deeplo("inspect", "task=classification", "dataset.train=train.csv", "dataset.test=test.tsv", "--json")
    found = ran.json
    assert ran.status == 0
    assert found["counts"] == {"train": {"examples": 4}, "test": {"examples": 2}}
    assert found["labels"] == {"neg": 2, "pos": 2}
    assert (found["duplicates"]["train"], found["conflicts"]["train"], found["overlap"]) == (1, 1, {"test": 1})
    places = [warning.partition(": ")[0] for warning in found["warnings"] if ": " in warning]
    assert places[1:] == ["train.csv:5", "test.tsv:1", "test.tsv:2"]


def test_it_says_what_it_guessed_and_writes_nothing(deeplo, write, tmp_path):
    write("a.txt", "Zoë I-PER\nLee I-PER\n\nOslo I-LOC\n", "utf-16")
    ran = deeplo("inspect", "task=ner", "dataset.train=a.txt")
    assert "2 sentences, 3 tokens from 4 lines of a.txt (columns, utf-16le, " in ran.out
    assert "labels in column 2, IO)" in ran.out
    assert "No problems found." in ran.out
    assert deeplo("inspect", "task=ner", "dataset.train=a.txt", "--json").json["labels"] == {"PER": 1, "LOC": 1}
    assert [path.name for path in tmp_path.iterdir()] == ["a.txt"]


@pytest.mark.parametrize("task", ["pos", "ner", "classification", "normalization"])
def test_every_task(deeplo, task):
    found = deeplo("inspect", f"task={task}", "dataset=toy", "--json").json
    assert list(found["counts"]) == ["train", "dev", "test"]
    assert bool(found["labels"]) == (task != "normalization")


def test_vector_coverage(deeplo, write):
    write("a.tsv", "The\tDET\ncat\tNOUN\n\nthe\tDET\nthe\tDET\n")
    write("vectors.txt", "the 1 0\ndog 0 1\n")
    ran = deeplo(
        "inspect", "task=pos", "dataset.train=a.tsv", "embeddings=file", "embeddings.path=vectors.txt", "--json"
    )
    assert ran.json["coverage"] == {"train": {"tokens": 0.75, "types": pytest.approx(2 / 3), "missing": ["cat"]}}


def test_a_file_that_cannot_be_read_is_an_error_with_its_place(deeplo, write):
    write("a.tsv", "pos\tgood\nneg bad\n")
    ran = deeplo("inspect", "task=classification", "dataset.train=a.tsv", "--json")
    assert (ran.status, ran.json["error"]["file"], ran.json["error"]["line"]) == (2, "a.tsv", 2)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [((), "task=pos"), (("task=pos",), "dataset.train"), (("task=pos", "dataset.trian=a"), "dataset.train")],
)
def test_a_wrong_command_names_the_key(deeplo, arguments, message):
    ran = deeplo("inspect", *arguments)
    assert (ran.status, message in ran.err) == (2, True)


def test_training_prints_one_line_and_warns_of_a_label_it_never_saw(deeplo, write):
    write("train.csv", TRAIN)
    write("test.csv", "text,label\nso so,odd\n")
    ran = deeplo("task=classification", "model=majority", "dataset.train=train.csv", "dataset.test=test.csv")
    assert "Read train 4 examples; test 1 example; 2 labels (csv, utf-8, text in column text, labels in" in ran.err
    assert "count as errors: odd" in ran.err


def test_an_experiment_is_refused(deeplo):
    assert "Leave out experiment=" in deeplo("inspect", "experiment=kann").err
