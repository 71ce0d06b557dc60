import importlib.util
import re
from pathlib import Path

import pytest

from deeplo.cli.command import COMMANDS

PUBLIC = (Path(__file__).parents[2] / "docs/public.md").read_text("utf-8")


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_has_its_own_help_with_its_own_keys(deeplo, name):
    own, overview = deeplo(name, "--help"), deeplo("--help")
    assert (own.status, own.out.startswith(f"deeplo {name}")) == (0, True)
    assert own.out.splitlines()[0] in overview.out
    assert importlib.util.find_spec(f"deeplo.cli.{name}")
    promised = re.search(rf"^\| `deeplo {name}` \| (.*?)(?:, and|;| and| \|)", PUBLIC, re.MULTILINE)[1]
    assert [key for key in re.findall(r"`(\w+)`", promised) if key not in own.out] == []


def test_the_word_help_gives_the_overview(deeplo):
    assert deeplo("help") == deeplo("--help")


def test_the_cached_list_is_the_same_until_something_is_installed_or_added(deeplo, write, plugins, monkeypatch):
    monkeypatch.setenv("DEEPLO_CACHE", "cache")
    first = deeplo("list", "--json")
    assert "scripted" in deeplo("list", *plugins).out
    monkeypatch.setattr("deeplo.runner.listing.list_options", lambda configs: {"models": []})
    assert deeplo("list", "--json") == first
    monkeypatch.syspath_prepend(write("site/new-1.dist-info/METADATA", "Name: new\n").parents[1])
    assert deeplo("list", "--json").json == {"models": []}
    write("cache/listing.json", "{")
    assert deeplo("list").status == 0
