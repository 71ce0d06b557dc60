"""The manual's commands and programs run, its links lead somewhere, and its config reference is up to date.

A page's commands run in order on generated files, with less training than they ask for. One that needs a download is
only planned, which still checks each of its keys and pairings.
"""

import os
import re
import runpy
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from deeplo.config.compose import Configs
from deeplo.core.system import plugins
from labelling_page import Running
from manual_files import check_every_row, write_missing
from tiny_encoder import save_encoder

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("experiments/*/README.md"))]
REFERENCE = runpy.run_path(str(ROOT / "docs/reference.py"))

DOWNLOADS = re.compile(
    r"dataset=(?!toy|addition|greetings)|experiment=|embeddings=glove|model=(\w+,)*pretrained(?!.*model\.encoder)"
)
FILE = re.compile(r"[\w.]+\.(?:flextext|lift|tsv|csv|xlsx|conllu|txt|gz|hi|en)\b|(?<=gazetteers=)\w+")
LESS_WORK = {"seed": "1", "dataset.folds": "2", "dataset.sequences": "40", "size": "50"}
NARROW_COMPARISON = {"model": "majority", "embeddings": "none", "strategy": "supervised", "pretrained": "false"}


def blocks(page):
    return re.findall(r"^```(\w*)\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)


def commands(block):
    """The words of each command. What follows several spaces explains it."""
    lines = re.sub(r"\\\n\s*", "", block).splitlines()
    lines = [line.partition("  ")[0] for line in lines if re.match(r"(deeplo|make) ", line)]
    assert not any(re.search(r"[()<>|&;]", re.sub(r"'.*?'|\".*?\"", "", line)) for line in lines), "needs quotes"
    return list(map(shlex.split, lines))


def made_by_make(words):
    """The deeplo commands that make would run."""
    alone = {"PATH": os.environ["PATH"]}  # `make test ARGS=…` would hand its variables on
    printed = subprocess.check_output([*words, "--dry-run"], cwd=ROOT, env=alone, text=True)
    return [shlex.split(line) for line in printed.splitlines() if re.match(r"\S*/deeplo ", line)]


class Reader:
    """Follows a page, and remembers the task and the model that it is at."""

    def __init__(self, deeplo):
        self.deeplo, self.task, self.kept = deeplo, None, None

    def type(self, words):
        given = dict(word.split("=", 1) for word in words if "=" in word)
        plain = [word for word in words if "=" not in word]
        self.task = given.get("task", self.task)
        self.provide(given)
        keys = given | {key: less for key, less in LESS_WORK.items() if key in given}
        command = plain[0] if plain and not plain[0].startswith("-") else "train"
        downloads = DOWNLOADS.search(" ".join(words))
        if command in ("train", "compare"):
            keys |= {"dry_run": "true"} if downloads else {"workers": "1", "trainer.max_epochs": "1"}
        if command == "compare":
            keys = NARROW_COMPARISON | ({"model": "word_glosses"} if self.task == "glossing" else {}) | keys
        if command == "inspect" and downloads:
            keys["embeddings"] = "svd"
        if "run" in keys:
            keys["run"] = self.kept
        if command == "accept":
            check_every_row(keys["input"])
        if command == "label":  # it would serve until it is stopped
            running = Running(*(f"{key}={value}" for key, value in keys.items()))
            assert running.bench.next_key("A", "1")
            running.stop()
            return
        ran = self.deeplo(*plain, *(f"{key}={value}" for key, value in keys.items()), "--json")
        assert ran.status == 0, f"deeplo {shlex.join(words)}\n{ran.err}"
        if command == "train" and not downloads and not plain:
            self.kept = ran.runs[0]["path"]
        if command == "compare":
            self.kept = ran.json.get("best")

    def provide(self, keys):
        for key, value in keys.items():
            if key == "model.encoder":
                save_encoder(Path(value))
            elif key != "output":
                for name in FILE.findall(f"{key}={value}"):
                    write_missing(name, self.task)

    def run_program(self, code):
        if "deeplo.compare(" in code:
            write_missing("few.conllu", "pos")
            code = code.replace('budget="2m"', 'budget="2m", workers=1, embeddings="none", strategy="supervised"')
        if "more.csv" in code:
            Path("more.csv").write_text("id,name\nnew,want\n")
        exec(code.replace("outputs/runs/NAME", str(self.kept)), {})


@pytest.fixture
def pip_install(tmp_path, monkeypatch):
    """Install a package for this test alone."""

    def install(folder):
        flags = ("-q", "--no-deps", "--no-index", "--no-build-isolation", f"--target={tmp_path / 'site'}")
        subprocess.run([sys.executable, "-m", "pip", "install", *flags, folder], check=True)
        monkeypatch.syspath_prepend(tmp_path / "site")
        plugins._packages.cache_clear()

    yield install
    plugins._packages.cache_clear()


@pytest.mark.parametrize(
    "page", [page for page in PAGES if any(commands(text) for _, text in blocks(page))], ids=lambda page: page.stem
)
def test_a_pages_commands_run(deeplo, write, pip_install, page):
    reader = Reader(deeplo)
    for language, text in blocks(page):
        if named := re.match(r"# (\S+\.(?:py|yaml|toml))\n", text):
            write(named[1], text)
        elif language == "python":
            reader.run_program(text)
        if folder := re.match(r"pip install (\./\w+)\n", text):
            pip_install(folder[1])
        for words in commands(text):
            for each in made_by_make(words) if words[0] == "make" else [words]:
                reader.type(each[1:])


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere_and_every_page_is_linked():
    linked = set()
    for page in PAGES:
        for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            path = (page.parent / target).resolve() if target else page
            assert path.exists(), (page, target)
            assert not anchor or anchor in anchors(path), (page, target, anchor)
            linked |= {path} if page == PAGES[0] else set()
    assert set(PAGES[1:]) <= linked


def test_the_config_reference_is_up_to_date():
    page = (ROOT / "docs/config.md").read_text("utf-8")
    assert REFERENCE["with_tables"](page) == page, "Run: python docs/reference.py docs/config.md"


@pytest.mark.parametrize("group", ["model", "strategy", "embeddings", "trainer"])
def test_the_config_reference_leaves_out_no_setting(group):
    internal = {"_target_", "defaults", "model", "trainer", "schedule", "fine_tune_schedule"}
    for name in Configs().options(group):
        path = ROOT / "conf" / group / f"{name}.yaml"
        if "_target_" in (text := path.read_text("utf-8")):
            listed = {key for key, _, _ in REFERENCE["settings"](path)}
            assert set(re.findall(r"^(\w+):", text, re.MULTILINE)) - internal <= listed, name
