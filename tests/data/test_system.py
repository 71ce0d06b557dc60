import shlex
from pathlib import Path

import pytest

from deeplo.data import system

DEEP = "\\".join(["field notes"] * 15)


@pytest.fixture
def on_windows(monkeypatch):
    monkeypatch.setattr(system, "_IS_WINDOWS", True)


@pytest.mark.parametrize(
    ("word", "shown"),
    [
        (r"run=outputs\runs\é", r"run=outputs\runs\é"),
        (r"input=C:\My texts\l'été.txt", '"input=C:\\My texts\\l\'été.txt"'),
        ("model=crf,hmm", '"model=crf,hmm"'),
        ("input=Q&A(1).csv", '"input=Q&A(1).csv"'),
        ("out=C:\\My runs\\", r'"out=C:\My runs\\"'),
        ('label=say "a"', '"label=say ""a"""'),
        ("", '""'),
    ],
)
def test_commands_for_windows_use_double_quotes(on_windows, word, shown):
    assert system.shell_words(["deeplo", word]) == f"deeplo {shown}"


def test_other_shells_read_back_the_same_words(monkeypatch):
    monkeypatch.setattr(system, "_IS_WINDOWS", False)
    words = ["deeplo", "input=l'été $1.txt", "seed=range(1,3)"]
    assert shlex.split(system.shell_words(words)) == words


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (r"C:\short\..\runs", r"C:\runs"),
        (rf"C:\{DEEP}\x\..", rf"\\?\C:\{DEEP}"),
        (rf"\\server\share\{DEEP}", rf"\\?\UNC\server\share\{DEEP}"),
        (rf"\\?\C:\{DEEP}", rf"\\?\C:\{DEEP}"),
    ],
)
def test_only_paths_that_may_grow_too_long_are_marked(on_windows, given, expected):
    assert str(system.long_path(Path(given), room=100)) == expected
