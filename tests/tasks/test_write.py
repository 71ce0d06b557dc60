"""What `Task.write` writes, `Task.read` reads."""

from dataclasses import replace

import pytest

from deeplo.core.errors import InputError
from deeplo.core.read_options import ReadOptions
from deeplo.tasks import task_named

TABLES = [".tsv", ".csv", ".xlsx", ".jsonl"]
AWKWARD = ("#", '"', "=1+1", "007", "1-2", "New York", "'", "-ish", ",", "TRUE", '"', "ñàkk")


def written_and_read(task, examples, path):
    task.write(examples, path)
    read = task.read(path, ReadOptions(), "train").examples
    assert [(each.input, each.label) for each in read] == [(each.input, each.label) for each in examples]
    return read


@pytest.mark.parametrize("extension", [*TABLES, ".conllu", ".conll"])
@pytest.mark.parametrize(("name", "tags"), [("pos", ("X", "NOUN", "SYM")), ("ner", ("O", "B-PER", "I-PER"))])
def test_sentences(tmp_path, extension, name, tags):
    task = task_named(name)
    examples = [task.example(str(n), AWKWARD[n : n + 3], tags) for n in range(len(AWKWARD) - 2)]
    written_and_read(task, examples, tmp_path / f"out{extension}")


@pytest.mark.parametrize("extension", [".conllu", ".tsv"])
def test_documents_are_kept(tmp_path, extension):
    task = task_named("pos")
    examples = [replace(task.example(str(n), [f"w{n}", "."], ("X", "PUNCT")), document=f"d{n // 2}") for n in range(4)]
    documents = [each.document for each in written_and_read(task, examples, tmp_path / f"out{extension}")]
    assert documents[0] == documents[1] != documents[2] == documents[3]


@pytest.mark.parametrize("extension", TABLES)
def test_texts(tmp_path, extension):
    task = task_named("classification")
    texts = [*AWKWARD, 'Two\nlines, "quoted"', "a\ttab"]
    examples = [task.example(str(n), text, ("007", "=no")[n % 2]) for n, text in enumerate(texts)]
    written_and_read(task, examples, tmp_path / f"out{extension}")


@pytest.mark.parametrize("extension", [*TABLES, ".conllu"])
def test_word_pairs_and_their_sentences(tmp_path, extension):
    task = task_named("normalization")
    examples = [replace(task.example(str(n), word, word), group=str(n // 2)) for n, word in enumerate(AWKWARD * 2)]
    read = written_and_read(task, examples, tmp_path / f"out{extension}")
    assert len({each.group for each in read}) == (24 if extension == ".jsonl" else 12)


def test_an_unknown_extension_is_refused(tmp_path):
    with pytest.raises(InputError, match="extension names its format"):
        task_named("classification").write([], tmp_path / "out.docx")
