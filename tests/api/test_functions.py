import doctest
import importlib
import re
from pathlib import Path

import pandas as pd
import pytest

import deeplo
from deeplo.api.arguments import words_of

FRAME = pd.DataFrame(
    {
        "text": [f'{word}, "{mood}"\nété' for word in ("apple", "river", "stone", "cloud") for mood in ("good", "bad")],
        "label": [1, 0, 1, 0, 1, 0, 1, None],
    }
)


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("name", ["arguments", "comparing", "inspecting", "predictor", "sweeping"])
def test_the_docstrings_examples_run(name):
    failed, tried = doctest.testmod(importlib.import_module(f"deeplo.api.{name}"))
    assert tried
    assert not failed


def test_the_manuals_programs_run():
    page = (Path(__file__).parents[2] / "docs/python.md").read_text("utf-8")
    names = {}
    exec("".join(re.findall(r"^```python\n(.*?)^```", page, re.MULTILINE | re.DOTALL)), names)
    assert set(names["runs"]["status"]) == {"done"}


def test_the_subpackage_does_not_hide_the_function_of_its_name():
    importlib.import_module("deeplo.compare.race")
    assert callable(deeplo.compare)


def test_a_frame_reads_as_the_file_with_its_rows():
    FRAME.astype({"label": "Int64"}).to_csv("train.csv", index=False)
    of_frame, of_file = (deeplo.inspect(task="classification", dataset__train=each) for each in (FRAME, "train.csv"))
    assert of_frame["labels"] == of_file["labels"] == {"1": 4, "0": 3}
    assert of_frame["counts"] == of_file["counts"]


def test_runs_on_a_frame_are_cached_by_its_content():
    def swept(frame):
        keys = {"train": frame, "unlabelled": pd.Series(["more text"]), "near_duplicates": False}
        return list(deeplo.sweep(task="classification", dataset=keys, model="majority", seed=range(2), workers=2)["id"])

    first = swept(FRAME)
    assert len(set(first)) == 2
    assert swept(FRAME.copy()) == first
    assert not set(swept(FRAME[1:])) & set(first)


def test_frames_stand_for_files_in_nested_keys_and_lists():
    keys = {"auxiliary": {"topic": {"train": FRAME}}, "train": [FRAME, FRAME[:2]], "target_text": pd.Series(["a", "b"])}
    topic, train, text = (word.partition("=")[2] for word in words_of({"dataset": keys}))
    assert [len(pd.read_json(path, lines=True)) for path in (topic, *train[1:-1].split(","))] == [8, 8, 2]
    assert Path(text).read_text().split() == ["a", "b"]
