import itertools
import os
import shlex
from contextlib import nullcontext
from pathlib import Path

import pytest

import deeplo
from deeplo.core.system import windows as system
from deeplo.core.system.files import replacing
from deeplo.datasets.downloads import Pin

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


@pytest.mark.parametrize(("refusals", "kept"), [(2, "new"), (99, "old")])
def test_a_file_that_is_open_is_replaced_once_it_is_closed(on_windows, monkeypatch, write, refusals, kept):
    def replace_unless_open(source, target):
        if next(attempts) < refusals:
            raise PermissionError(13, "Access is denied", str(source))
        os.replace(source, target)  # noqa: PTH105

    attempts, path = itertools.count(), write("table.csv", "old")
    monkeypatch.setattr(system, "_SECONDS_BETWEEN_RENAMES", [0] * 3)
    monkeypatch.setattr(Path, "replace", replace_unless_open)
    with (
        pytest.raises(PermissionError, match=r"table\.csv") if kept == "old" else nullcontext(),
        replacing(path) as new,
    ):
        new.write_text("new")
    assert [each.read_text() for each in path.parent.iterdir()] == [kept]


def test_no_printed_command_is_quoted_for_a_posix_shell_alone():
    """MeCab's arguments are split by `shlex` on every system."""
    sources = Path(deeplo.__file__).parent.rglob("*.py")
    assert {path.name for path in sources if "import shlex" in path.read_text("utf-8")} == {"windows.py", "japanese.py"}


def test_a_download_deep_in_the_cache_is_marked(on_windows, monkeypatch):
    monkeypatch.setenv("DEEPLO_CACHE", r"C:\cache")
    assert str(Pin("owner/corpus", "0" * 40, "train.tsv", "").cached).startswith(r"C:\cache\downloads")
    assert str(Pin("owner/corpus", "0" * 40, "x" * 190, "").cached).startswith(r"\\?\C:\cache\downloads")
