"""Without an extra, a command that needs it names it."""

import importlib.util

import pytest

from deeplo import InputError
from deeplo.runner.workers.launcher import _launch

OPTIONAL = {"pycantonese", "xgboost", "gensim", "fugashi", "transformers", "tokenizers", "huggingface_hub", "submitit"}


@pytest.fixture(autouse=True)
def no_extras(monkeypatch):
    find_spec = importlib.util.find_spec
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None if name in OPTIONAL else find_spec(name))


@pytest.mark.parametrize("command", ["", "inspect"])
@pytest.mark.parametrize(
    ("keys", "extra"),
    [
        ("task=pos dataset=cantonese", "demo"),
        ("task=language_modelling dataset=japanese", "japanese"),
        ("task=pos dataset=toy embeddings=word2vec", "word2vec"),
        ("task=pos dataset=toy embeddings=glove", "transformers"),
    ],
)
def test_a_run_and_inspect_name_the_extra(deeplo, command, keys, extra):
    ran = deeplo(*command.split(), *keys.split(), "--json")
    assert ran.status == 2
    assert f'".[{extra}]"' in ran.json["error"]["message"]


def test_the_slurm_launcher_names_its_extra():
    with pytest.raises(InputError, match=r"hydra-submitit-launcher.*\[slurm\]"):
        _launch(None, 1, ["hydra/launcher=submitit_slurm"], [], print)


def test_list_marks_what_needs_one(deeplo):
    ran = deeplo("list", "--json")
    extras = {each["name"]: each["extras"] for group in ran.json.values() for each in group}
    names = ("cantonese", "pretrained", "main_eval", "word2vec", "crf")
    assert [extras[name] for name in names] == [["demo"], ["transformers"], ["xgboost"], ["word2vec"], []]
    assert "(extra: xgboost)" in ran.err
