"""What each release stored still opens. Every folder here was written by make.py, and is never changed."""

import json
import shutil
from pathlib import Path

import pytest

import deeplo as package
from deeplo.core.universal import UNIVERSAL_RELATIONS
from deeplo.models.kinds import MODELS
from deeplo.models.parsing.biaffine import Biaffine

HERE = Path(__file__).parent
EXPECTED = {path.parent.name: json.loads(path.read_text()) for path in sorted(HERE.glob("*/expected.json"))}


def every(part):
    return pytest.mark.parametrize(
        ("release", "name"), [(release, name) for release, expected in EXPECTED.items() for name in expected[part]]
    )


@pytest.fixture
def moved(release, tmp_path):
    shutil.copytree(HERE / release, tmp_path, ignore=shutil.ignore_patterns("models"), dirs_exist_ok=True)


def test_no_kind_of_model_is_missing():
    assert {json.loads(path.read_text())["kind"] for path in HERE.rglob("model.json")} == set(MODELS.built_in)


@every("models")
def test_a_model_predicts_what_it_did(release, name):
    expected = EXPECTED[release]["models"][name]
    made = package.load(HERE / release / "models" / name).predict(expected["inputs"])
    assert json.loads(json.dumps([each.label for each in made])) == expected["labels"]
    assert [each.confidence for each in made] == pytest.approx(expected["confidences"], rel=1e-3)


@every("studies")
def test_a_study_is_reported_as_it_was(deeplo, moved, release, name):
    expected, ran = EXPECTED[release]["studies"][name], deeplo("report", f"study=outputs/studies/{name}", "--json")
    assert [run["metrics"] for run in ran.runs] == expected["metrics"]
    assert ran.json["comparisons"] == expected["comparisons"]
    assert Path(ran.json["report"]).is_file()
    if expected["best"]:
        assert Path(ran.json["best"]).name == expected["best"]
        assert deeplo("predict", f"run={ran.json['best']}", "input=raw.txt", "output=tagged.tsv").status == 0


@every("batches")
def test_a_batch_is_accepted_on_top_of_the_one_before(deeplo, moved, release, name):
    before = deeplo("inspect", "task=pos", "dataset.train=more.conllu", "--json").json["counts"]["train"]
    ran = deeplo("accept", f"input={name}", "output=more.conllu", "--json")
    added = EXPECTED[release]["batches"][name]
    assert ran.json["added"] == added
    assert ran.json["counts"] == {unit: count + added[unit] for unit, count in before.items()}


@every("studies")
def test_fields_that_a_later_release_adds_are_passed_over(deeplo, moved, release, name):
    def with_more(node):
        if isinstance(node, list):
            return list(map(with_more, node))
        if isinstance(node, dict) and node.keys() & {"name", "format", "value", "metric"}:
            return {key: with_more(child) for key, child in node.items()} | {"later": 1}
        return node

    path = Path("outputs/studies", name, "study.json")
    path.write_text(json.dumps(with_more(json.loads(path.read_text()))))
    answer = deeplo("report", f"study={path.parent}", "--json").json
    assert answer["comparisons"] == EXPECTED[release]["studies"][name]["comparisons"]


def test_the_parsers_network_keeps_the_shapes_of_its_stored_weights():
    """They take megabytes, so no stored model here has them."""
    weights = Biaffine(5, UNIVERSAL_RELATIONS).state_dict()
    assert {name: tuple(weight.shape) for name, weight in weights.items()} == {
        "vectors": (5, 192),
        "tags": (3, 64, 192),
        "morphology": (512, 192),
        "bilinear": (96, 96),
        "distances": (3, 17, 96),
        "relation_output": (96, 37),
        "arc_table": (262144,),
        "relation_table": (16384, 37),
        "order.weight": (192, 12),
        "order.bias": (192,),
        "roles.weight": (384, 192),
        "roles.bias": (384,),
    }
