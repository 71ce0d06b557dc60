import json
import math

import numpy as np
import pytest

import deeplo as library
from deeplo import InputError
from deeplo.core.read_options import ReadOptions
from deeplo.core.records import Records
from deeplo.tasks.language_modelling.forecast import END, Forecaster
from deeplo.tasks.language_modelling.task import LanguageModelling

WORDS, CHARACTERS = LanguageModelling(), LanguageModelling(by="character")
TEXT = "".join(f"the {animal} sat on the {thing} .\n" for animal in ("cat", "dog", "hen") for thing in ("mat", "rug"))


def test_the_metrics_equal_a_hand_worked_example():
    # Columns: unknown, end, a, b. The text is "b é a", and é is unknown.
    table = np.log([[0.4, 0.1, 0.3, 0.2], [0.5, 0.2, 0.2, 0.1], [0.1, 0.1, 0.7, 0.1], [0.6, 0.25, 0.05, 0.1]])
    made = Forecaster([END, "a", "b"])(np.array([3, 0, 2, 1]), table)
    scores = WORDS.score(Records(WORDS.records([WORDS.example("", "b é a", "")], [made])))
    likelihood = 0.2 * 0.5 * 0.7 * 0.25
    assert scores == pytest.approx(
        {
            "perplexity": likelihood**-0.25,
            "bits_per_character": -math.log2(likelihood / 257**3) / 6,
            "mean_reciprocal_rank": (1 / 2 + 0 + 1) / 3,
            "accuracy_at_1": 1 / 3,
            "accuracy_at_3": 2 / 3,
            "accuracy_at_10": 2 / 3,
            "unknown_rate": 1 / 3,
        }
    )
    assert [item for item, _ in made.candidates] == [END, "b", "a"]
    assert (made.label, made.confidence) == (END, pytest.approx(0.25))


def test_tied_items_do_not_all_rank_first():
    made = Forecaster([END, "a", "b"])(np.array([2, 3, 1]), np.log(np.full((3, 4), 0.25)))
    assert made.ranks.tolist() == [2, 3]


def test_the_vocabulary_has_the_commonest_recurring_items_and_no_marks():
    train = [WORDS.example("", "<s> b b b a a c c d <unk> <unk> </s>")]
    assert WORDS.vocabulary(train) == [END, "b", "a", "c"]
    assert LanguageModelling(vocabulary_size=2).vocabulary(train) == [END, "b", "a"]
    with pytest.raises(InputError, match="by=character"):
        WORDS.vocabulary([WORDS.example("", "猫が座った。")])


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "\ufeffcafe\u0301 au lait\r\n\r\n  we drink it \r\n"),
        ("a.csv", "id,text\n1,café au lait\n2,we drink it\n"),
        ("a.jsonl", '{"text": "café au lait"}\n{"text": "we drink it"}\n'),
    ],
    ids=["text", "csv", "jsonl"],
)
def test_files_are_read_by_word_and_by_character(write, name, content):
    path = write(name, content)
    for task, cut in ((WORDS, str.split), (CHARACTERS, list)):
        examples = task.read(path, ReadOptions(), "train").examples
        assert [list(example.input) for example in examples] == [cut("café au lait"), cut("we drink it")]


def test_an_empty_file_is_refused(write):
    with pytest.raises(InputError, match="no text"):
        WORDS.read(write("a.txt", "\n<s> </s>\n"), ReadOptions(), "train")


def test_a_kept_model_continues_each_line_by_the_items_it_was_trained_on(deeplo, write):
    train, starts = write("train.txt", TEXT), write("starts.txt", "the cat sat \n\nthe hen sat o\n")
    dev = write("dev.txt", "the cat sat\n")
    given = (f"dataset.train={train}", f"dataset.dev={dev}")
    run = deeplo("task=language_modelling", "task.by=character", *given, "--json").runs[0]
    assert run["counts"]["train"] == {"examples": 6, "tokens": 6 * 24}

    assert deeplo("predict", f"run={run['path']}", f"input={starts}", "output=next.jsonl").status == 0
    lines = [json.loads(line) for line in starts.with_name("next.jsonl").read_text().splitlines()]
    assert [(line["input"], line["prediction"]) for line in lines] == [
        ("the cat sat ", "o"),
        ("", "t"),
        ("the hen sat o", "n"),
    ]
    chances = [each["probability"] for each in lines[0]["candidates"]]
    assert chances == sorted(chances, reverse=True)
    assert (len(chances), chances[0]) == (10, lines[0]["confidence"])
    assert deeplo("predict", f"run={run['path']}", f"input={starts}").out.splitlines()[2].startswith("\tt\t0.")
    assert library.load(run["path"]).predict(["the do"])[0].label == "g"


def test_text_without_spaces_gets_a_warning(write):
    path = write("a.txt", "猫が座った。\n犬が走った。\n")
    assert "task.by=character" in WORDS.read(path, ReadOptions(), "train").notices[0].message
    assert not WORDS.read(write("b.txt", TEXT), ReadOptions(), "train").notices


def test_starts_are_split_as_the_training_file_was(deeplo, write):
    train = write("train.txt", "".join(f"Mr. Smith left , and {n} stayed , too .\n" for n in range(9)))
    ran = deeplo(
        "-m", "task=language_modelling", f"dataset.train={train}", "task.min_count=1,2", "save_model=true", "workers=1"
    )
    assert "cannot be compared" in " ".join(ran.out.split())
    run = next(train.parent.glob("outputs/runs/*/model"))
    assert deeplo("predict", f"run={run}", f"input={write('start.txt', 'Mr.')}").out.split("\t")[-3] == "Smith"
    assert library.load(run).predict(["Mr."])[0].label == "Smith"
