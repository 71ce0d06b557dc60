"""The projects that each release stored still open. tests/released/make_project.py wrote them."""

import json
import shutil
from pathlib import Path

import pytest

from labelling_page import CLASSES, read_table

FOLDERS = sorted((Path(__file__).parents[1] / "released").glob("project-*"))


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_a_project_shows_and_exports_what_it_did(label, tmp_path, folder):
    def shown(cards):
        return [[card[field] for field in ("texts", "rows", "answers", "disputed", "notes")] for card in cards]

    shutil.copytree(folder, tmp_path, dirs_exist_ok=True)
    running = label(*CLASSES)
    assert shown(running.listed()["cards"]) == shown(json.loads(Path("cards.json").read_text()))
    assert running.listed(show="skipped")["total"] == 1
    assert Path(path := running.ask("export")["path"]).name == "texts-labelled.csv"
    assert read_table(path) == read_table(folder / "texts-labelled.csv")
