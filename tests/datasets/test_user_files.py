from dataclasses import replace

import pytest

from deeplo.core.errors import InputError
from deeplo.datasets.dataset import Dataset
from deeplo.datasets.problems import places_to_check
from deeplo.datasets.resources.auxiliary import Auxiliary, load_auxiliaries, with_columns
from deeplo.datasets.splits import draw
from deeplo.tasks import task_named

CLASSIFICATION, POS, TRANSLATION = map(task_named, ("classification", "pos", "translation"))
THINGS = ("oak", "elm", "fir", "ash", "yew", "fig", "box", "bay", "gum", "may")


def reviews(blank=()):
    rows = [f"{word} {thing},{'' if thing in blank else word}\n" for thing in THINGS for word in ("tall", "short")]
    return "text,label\n" + "".join(rows)


def test_the_unlabelled_rows_of_train_join_the_pool_and_those_of_dev_do_not(write):
    dev = write("dev.csv", "text,label\ntall pine,tall\nshort pine,short\nwide pine,\n")
    dataset = Dataset(train=write("train.csv", reviews(blank=THINGS[:3])), dev=dev)
    assert "pool" in dataset.have(CLASSIFICATION)
    assert "pool" not in Dataset(train=write("full.csv", reviews())).have(CLASSIFICATION)

    def pool(**keys):
        changed = replace(dataset, **keys)
        return draw(changed, changed.load(CLASSIFICATION), CLASSIFICATION, 1).pool

    assert {example.input.split()[1] for example in pool()} == set(THINGS[:3])
    assert len({example.id for example in pool(unlabelled=write("raw.txt", "a birch\na larch\n"))}) == 8
    assert len(pool(size=4)) == 6 + 10


def test_the_annotator_is_never_asked_for_a_row_that_has_no_label(deeplo, write):
    write("train.csv", reviews(blank=THINGS[:5]))
    keys = ("dataset.size=4", "strategy=active", "strategy.query_size=50", "strategy.rounds=1", "model=tfidf_words")
    (run,) = deeplo("task=classification", "dataset.train=train.csv", *keys, "--json").runs
    assert {role: counts["examples"] for role, counts in run["counts"].items()} == {
        "train": 8,
        "dev": 2,
        "unlabelled": 10,
    }


def test_an_auxiliary_column_lines_up_where_either_column_has_blanks(write):
    train = write("train.csv", "text,label,topic\nan oak,,tree\na rose,red,flower\nan elm,green,\na fir,green,tree\n")
    dataset = Dataset(train=train, label_column="label", auxiliary={"topic": Auxiliary(column="topic")})
    corpora = with_columns(dataset.load(CLASSIFICATION), load_auxiliaries(dataset, CLASSIFICATION))
    assert [example.labels.get("topic") for example in corpora["train"].examples] == ["flower", None, "tree"]


def test_a_list_of_files_is_read_whole_with_distinct_ids_and_documents(write):
    paths = tuple(write(f"{word}.tsv", f"-DOCSTART-\tX\n\n{word}\tNOUN\ngrows\tVERB\n") for word in THINGS[:2])
    examples = Dataset(train=paths).load(POS)["train"].examples
    assert [example.input[0] for example in examples] == ["oak", "elm"]
    assert len({example.id for example in examples}) == len({example.document for example in examples}) == 2


def test_messages_name_the_right_file_of_a_list(write):
    paths = (write("a.csv", reviews()), write("b.csv", "text,label\nshort pine,short\ntall oak,short\n"))
    dataset = Dataset(train=paths)
    (notice,) = places_to_check(CLASSIFICATION, dataset.load(CLASSIFICATION), dataset.files())
    assert (notice.file, notice.line) == (paths[1], 3)
    assert f"line 2 of {paths[0]}" in notice.message
    with pytest.raises(InputError) as error:
        Dataset(train=(paths[0], empty := write("c.csv", ""))).load(CLASSIFICATION)
    assert error.value.file == str(empty)


def test_in_translation_tables_are_joined_and_plain_files_are_sides(write):
    tables = (
        write("a.tsv", "source\ttarget\nein Baum\ta tree\n"),
        write("b.tsv", "source\ttarget\nein Ast\ta bough\n"),
    )
    sides = (write("a.de", "ein Baum\nein Ast\n"), write("a.en", "a tree\na bough\n"))
    for paths in (tables, sides):
        pairs = [(example.input, example.label) for example in Dataset(train=paths).load(TRANSLATION)["train"].examples]
        assert pairs == [("ein Baum", "a tree"), ("ein Ast", "a bough")]
