import doctest
import importlib
import re
from pathlib import Path

import pandas as pd
import pytest

import deeplo
from deeplo.api.arguments import command_words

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
    with command_words([], {"dataset": keys}) as words:
        topic, train, text = (word.partition("=")[2] for word in words)
        assert [len(pd.read_json(path, lines=True)) for path in (topic, *train[1:-1].split(","))] == [8, 8, 2]
        assert Path(text).read_text().split() == ["a", "b"]


def test_no_copy_of_a_frame_outlives_the_call(tmp_path, monkeypatch):
    monkeypatch.setenv("DEEPLO_CACHE", str(tmp_path))
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    deeplo.inspect(task="classification", dataset__train=FRAME)
    with pytest.raises(deeplo.InputError):
        deeplo.inspect(task="classification", dataset__train=FRAME, dataset__text_column="none")
    assert not list(tmp_path.iterdir())


def test_a_columns_name_may_hold_commas_and_apostrophes():
    frame = FRAME.rename(columns={"label": "Ann's code, final"}).assign(label="other")
    found = deeplo.inspect(task="classification", dataset={"train": frame, "label_column": "Ann's code, final"})
    assert found["labels"] == {"1": 4, "0": 3}


def test_arrays_are_swept_like_lists_and_a_matrix_is_refused():
    keys = {"seed": pd.Series([3, 4]), "model__c2": pd.Series([0.5, 1]).to_numpy()}
    with command_words([], keys, sweeps=True) as words:
        assert words == ["seed=3,4", "model.c2=0.5,1.0"]
    with pytest.raises(deeplo.InputError) as raised:
        deeplo.inspect(task="classification", dataset__train=FRAME.to_numpy())
    assert raised.value.key == "dataset.train"
