from dataclasses import MISSING, fields

import pytest

from deeplo.config.build import build
from deeplo.config.compose import Configs
from deeplo.core.errors import InputError
from deeplo.models.tagging.crf.learner import Crf

CONFIGS = Configs()
OPTIONS = [
    (group, path.stem)
    for group in ("task", "model", "strategy", "embeddings", "trainer")
    for path in sorted((CONFIGS.folders[0] / group).glob("*.yaml"))
    if "_target_" in path.read_text("utf-8")  # the others are variants, whose point is to differ
]


@pytest.mark.parametrize(("group", "option"), OPTIONS)
def test_a_class_has_the_defaults_of_its_config_file(group, option):
    config = CONFIGS.block(group, {"model": "crf", group: option})
    built = build({key: "some-file" if value == "???" else value for key, value in config.items()}, group)
    required = [each.name for each in fields(built) if each.default is each.default_factory is MISSING]
    assert type(built)(**{name: getattr(built, name) for name in required}) == built


def test_a_file_takes_its_defaults_from_its_own_class_even_under_another_target(write):
    folder = write("model/mine.yaml", "defaults:\n  - crf\n  - _self_\n_target_: builtins.dict\n").parents[1]
    config = Configs([folder]).block("model", {"model": "mine"})
    assert config == CONFIGS.block("model", {"model": "crf"}) | {"_target_": "builtins.dict"}
    assert config["c2"] == Crf().c2


def test_a_default_that_no_class_has_is_refused(write):
    folder = write("model/mine.yaml", "size: ${default:}\n").parents[1]
    with pytest.raises(InputError, match="size"):
        Configs([folder]).block("model", {"model": "mine"})
