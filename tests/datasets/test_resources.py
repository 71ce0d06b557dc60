import re
import sys
from abc import ABC
from dataclasses import dataclass, fields, replace
from pathlib import Path

import pytest

from deeplo import Offers, Resource
from deeplo.config.build import locate
from deeplo.config.compose import Configs
from deeplo.core.needs import IMAGES, auxiliary_tasks
from deeplo.datasets.dataset import Dataset
from deeplo.datasets.resource import registry
from deeplo.datasets.resources.noisy import NoisyLabels
from deeplo.datasets.splits import SimulatedAnnotator
from deeplo.runner.job import Components
from deeplo.runner.plan import make_plan
from deeplo.runner.planner import _optional_inputs
from deeplo.runner.run import Run

ROOT = Path(__file__).parents[2]
MINE = ("--config-dir", "mine", "task=classification", "dataset=with_stop_words", "dataset.train=train.csv")
STOP_WORDS = "dataset.resources.stop_words.file=stop.txt"


@pytest.fixture
def plugin(write, monkeypatch):
    """The manual's plug-in, and texts whose class shows only in one word."""
    for text, name in re.findall(r"```\w+\n(# (\S+)\n.*?)```", (ROOT / "docs/own-resource.md").read_text(), re.DOTALL):
        write(name, text)
    write("train.csv", "text,label\nsweet one,a\nsweet two,a\nsweet six,a\nsour one,b\nsour two,b\nsour six,b\n")
    write("test.csv", "text,label\nsweet,a\nsour,b\n")
    write("stop.txt", "one\n")
    monkeypatch.setattr(sys, "path", [*sys.path])
    yield
    sys.modules.pop("stop_words", None)
    locate.cache_clear()


@pytest.mark.usefixtures("plugin")
def test_a_plug_in_adds_a_resource_that_its_learner_uses(deeplo, write):
    command = (*MINE, "dataset.test=test.csv", "strategy=without_stop_words", "--json")
    assert "needs stop words" in deeplo(*command).err
    ran = deeplo(*command, STOP_WORDS)
    assert "Read 1 stop words." in ran.err
    write("stop.txt", "sweet\nsour\n")
    (before,), (after,) = ran.runs, deeplo(*command, STOP_WORDS).runs
    assert before["id"] != after["id"]
    assert (before["metrics"]["test"]["accuracy"], after["metrics"]["test"]["accuracy"]) == (1, 0.5)


@pytest.mark.usefixtures("plugin")
def test_a_plug_ins_resource_is_inspected_and_refused_for_other_tasks(deeplo):
    assert "Read 1 stop words." in deeplo("inspect", *MINE, STOP_WORDS).out
    wrong = deeplo(*(each.replace("classification", "pos") for each in MINE), STOP_WORDS, "--json")
    assert wrong.json["error"]["key"] == "dataset.stop_words"


@dataclass(frozen=True, kw_only=True)
class Hints(Resource):
    name = "hints"

    hints: str | None = None

    def usage(self, dataset, offers, has_vectors):
        return {self.name: self.name in offers.uses_resources}


def test_a_resource_says_whether_a_run_uses_it():
    components = Components(None, Dataset(resources={"hints": Hints(hints="a")}), None, None)
    assert _optional_inputs(components, Offers()) == {"dataset.hints": False}
    assert _optional_inputs(components, Offers(uses_resources=("hints",))) == {"dataset.hints": True}


def test_every_key_of_a_resource_is_documented_and_has_one_owner():
    keys = [each.name for kind in (Dataset, *registry().values()) for each in fields(kind)]
    documented = re.findall(r"^([a-z]\w+):", (ROOT / "conf/dataset/files.yaml").read_text(), re.MULTILINE)
    assert sorted(keys) == sorted([*documented, "chosen", "resources", "train_is_accepted"])


def test_a_named_dataset_may_have_an_abstract_base():
    class Abstract(Dataset, ABC):
        pass

    assert Abstract(icons="toy").have() == {"icons"}


def test_a_resource_may_be_given_by_its_keys_or_as_a_value():
    dataset = Dataset(noisy=Path("noisy.tsv"))
    assert dataset == Dataset(resources={"noisy": NoisyLabels(noisy=Path("noisy.tsv"))})
    assert replace(dataset, size=3).have() == {"noisy", "pool", "annotator"}
    assert replace(dataset, noisy=None) == Dataset()


@pytest.mark.parametrize(
    "keys",
    [
        "task=pos dataset=toy dataset.size=50 strategy=mixing dataset.auxiliary=FILE dataset.dictionary=FILE",
        "task=normalization dataset.train=FILE dataset.synthetic=FILE dataset.parallel=FILE dataset.target_text=FILE",
        "task=language_modelling dataset=toy dataset.icons=toy",
        *(
            f"task=translation dataset=toy_captions dataset.training={each}"
            for each in ("real", "general", "monolingual")
        ),
    ],
)
def test_a_learner_is_given_what_the_plan_promised(keys, tagged):
    (job,) = make_plan(keys.replace("FILE", str(tagged())).split(), False, Configs(())).jobs
    run = Run(job, print)
    given = run._data(run.splits.whole, SimulatedAnnotator(run.splits.pool)).have() - {"target text"}
    promised = run.components.have - ({"noisy"} if "icons" in keys else set())  # noisy labels are read only if used
    assert auxiliary_tasks(given).keys() == auxiliary_tasks(promised).keys()
    assert {each.partition(":")[0] for each in given} == {each.partition(":")[0] for each in promised}
    assert (IMAGES in given) == keys.endswith(("real", "monolingual"))
