from dataclasses import MISSING, fields

import pytest

from deeplo.config.build import build
from deeplo.config.compose import Configs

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
