import json
import os
import random
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace

import loky.backend.resource_tracker
import pytest
from hypothesis import HealthCheck, settings

from deeplo.cli.main import main
from deeplo.datasets.toy_language import ToyLanguage
from deeplo.runner.workers import process
from forked_workers import ForkingContext

settings.register_profile(
    "quick", max_examples=60, deadline=None, derandomize=True, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """No test reads or fills the user's cache or mirror."""
    os.environ["DEEPLO_CACHE"] = str(tmp_path_factory.mktemp("cache"))
    os.environ.pop("DEEPLO_MIRROR", None)


@pytest.fixture(autouse=True)
def quick_workers(request, monkeypatch):
    if sys.platform == "linux" and not request.node.get_closest_marker("real_workers"):
        backend = SimpleNamespace(
            get_context=lambda _: ForkingContext(), resource_tracker=loky.backend.resource_tracker
        )
        monkeypatch.setattr(process, "loky", SimpleNamespace(backend=backend))


@pytest.fixture
def write(tmp_path):
    """Write text, exactly as given, or bytes to a file in the test's folder, and return its path."""

    def write(name, content, encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return write


@pytest.fixture
def plugins():
    """The arguments that add the toy learners to a command."""
    return "--config-dir", Path(__file__).parent / "plugins"


@pytest.fixture
def fits(tmp_path, monkeypatch):
    """A function that returns what `model=scripted` was given, a dictionary for each fit since the last call."""
    log = tmp_path / "fits.jsonl"
    monkeypatch.setenv("FITS", str(log))

    def take():
        lines = log.read_text().splitlines() if log.exists() else []
        log.unlink(missing_ok=True)
        return [json.loads(line) for line in lines]

    return take


@pytest.fixture
def tagged(write):
    """Write sentences of the toy language as a column file."""

    def tagged(name="train.tsv", sentences=40, language="toy", layer="pos"):
        toy = ToyLanguage(random.Random(language))
        utterances = [toy.utterance().tokens for _ in range(sentences)]
        return write(name, "".join("".join(f"{t.word}\t{getattr(t, layer)}\n" for t in u) + "\n" for u in utterances))

    return tagged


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


class Process(subprocess.Popen):
    def result(self):
        out, err = self.communicate(timeout=300)
        return Ran(self.returncode, out, err)


@pytest.fixture
def command(tmp_path):
    """Start a command as a process of its own, in the test's folder. Keywords are environment variables."""
    started = []

    def start(*arguments, before=None, **environment):
        argv = [sys.executable, "-m", "deeplo", *map(str, arguments)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        started.append(Process(argv, cwd=tmp_path, env=os.environ | environment, preexec_fn=before, **pipes))
        return started[-1]

    yield start
    for child in started:
        child.kill()
