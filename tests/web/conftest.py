import pytest

from deeplo.labelling.live import background
from labelling_page import InProcess, Running


@pytest.fixture
def label(tmp_path, monkeypatch):
    """Start `deeplo label` in the test's folder and process."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(background, "WorkerProcess", InProcess)
    started = []

    def start(*arguments):
        started.append(Running(*arguments))
        return started[-1]

    yield start
    for running in started:
        running.stop()
