import pytest

from deeplo import InputError
from deeplo.core.system import plugins
from deeplo.models.kinds import MODELS


@pytest.fixture
def install(write, tmp_path, monkeypatch):
    def install(name, code):
        write(f"{name}/__init__.py", code)
        write(f"{name}/conf/model/{name}.yaml", f"_target_: {name}.Learner")
        write(f"{name}-1.0.dist-info/METADATA", f"Name: {name}\nVersion: 1.0\n")
        write(f"{name}-1.0.dist-info/entry_points.txt", f"[deeplo.plugins]\nany = {name}\n")
        monkeypatch.syspath_prepend(tmp_path)
        plugins._packages.cache_clear()

    yield install
    plugins._packages.cache_clear()


def test_an_unknown_kind_is_looked_for_in_the_installed_plugins(install):
    install("has_a_kind", "import deeplo\n\n@deeplo.register\nclass Model:\n    kind = 'installed_kind'\n")
    assert MODELS["installed_kind"].__module__ == "has_a_kind"


def test_a_broken_plugin_stops_only_what_needs_it(install, deeplo):
    install("is_broken", "import a_library_that_is_missing")
    assert deeplo("list").status == 0
    assert deeplo("task=pos", "dataset=toy", "dry_run=true").status == 0
    assert deeplo("compare", "task=pos", "dataset=toy", "pretrained=false", "dry_run=true").status == 0
    ran = deeplo("task=pos", "dataset=toy", "model=is_broken", "dry_run=true")
    assert (ran.status, "a_library_that_is_missing" in ran.err) == (2, True)
    with pytest.raises(InputError, match="is_broken"):
        MODELS["no_such_kind"]
