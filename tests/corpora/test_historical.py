import pytest

from deeplo.core.errors import InputError
from deeplo.corpora.normalization.historical import CORPORA, Historical, cleaned_examples
from deeplo.datasets.downloads import Pin
from deeplo.tasks import task_named


def test_cleaning():
    lines = ["Vnd\tUnd ", ",\t,", "\t.", "alone", "1523\t1523", "2\tzwei", "\t", "ſe\u0301\tso ein", "?\tja"]
    examples = list(cleaned_examples(lines, "dev"))
    pairs = [(example.input, example.label) for example in examples]
    assert pairs == [("vnd", "und"), ("0000", "0000"), ("2", "zwei"), ("ſé", "so ein")]
    assert [example.group == examples[0].group for example in examples] == [True, True, True, False]


def test_without_sentence_breaks_each_pair_is_a_group():
    groups = [example.group for split in ("train", "dev") for example in cleaned_examples(["a\ta"] * 2, split)]
    assert len(set(groups)) == 4


@pytest.mark.parametrize("name", CORPORA)
def test_every_corpus_has_its_splits_under_both_names(name):
    pins = Historical(language=name).pins()
    assert len(pins) == (12 if name in ("spanish", "portuguese") else 3)
    assert pins == Historical(language=CORPORA[name][1].upper()).pins()


def test_centuries_are_joined_oldest_first(monkeypatch, write):
    monkeypatch.setattr(Pin, "fetch", lambda pin: write("pairs.txt" + pin.path[-13:], f"{pin.path[-13:]}\tx\n"))
    train = Historical(language="es").built_in(task_named("normalization"))["train"].examples
    assert [example.input for example in train] == [f"s{century}.train.txt" for century in (16, 17, 18, 19)]


def test_a_wrong_language_names_the_nearest():
    with pytest.raises(InputError, match="icelandic"):
        Historical(language="islandic").pins()
