from deeplo.core.examples import Corpus
from deeplo.datasets.problems import problems
from deeplo.tasks import task_named

LONG = "a sentence of many more words than one " * 2


def corpus(*texts):
    return Corpus(tuple(task_named("pos").example("", text) for text in texts))


def test_overlap_is_said_unless_it_is_only_short_sentences():
    train = corpus("Thanks", LONG)
    assert problems({"train": train, "test": corpus("Thanks", f"another {LONG}")}, ["test"]) == []
    assert "1 of 2 test examples" in problems({"train": train, "test": corpus("Yes", LONG)}, ["test"])[0].message
