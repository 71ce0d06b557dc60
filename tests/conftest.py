import json
import os
from dataclasses import dataclass

import pytest
from hypothesis import HealthCheck, settings

from deeplo.cli.main import main

settings.register_profile(
    "quick", max_examples=60, deadline=None, derandomize=True, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """No test reads or fills the user's cache or mirror."""
    os.environ["DEEPLO_CACHE"] = str(tmp_path_factory.mktemp("cache"))
    os.environ.pop("DEEPLO_MIRROR", None)


@pytest.fixture
def write(tmp_path):
    """Write text, exactly as given, or bytes to a file in the test's folder, and return its path."""

    def write(name, content, encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return write


@dataclass
class Ran:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def runs(self):
        assert "runs" in self.json, self.err
        return self.json["runs"]


@pytest.fixture
def deeplo(tmp_path, monkeypatch, capsys):
    """Run a command in the test's folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        capsys.readouterr()
        status = main([str(argument) for argument in arguments])
        return Ran(status, *capsys.readouterr())

    return run
