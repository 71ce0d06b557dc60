"""Store a labelling project with every kind of event: PYTHONPATH=tests python tests/released/make_project.py NEW_FOLDER

Run it when the project's format changes, and commit the folder. Earlier folders are never rewritten.
"""

import contextlib
import json
import shutil
import sys
from pathlib import Path

from deeplo.cli.main import main
from labelling_page import CLASSES, Running, write_texts
from manual_files import check_every_row

if __name__ == "__main__":
    folder = Path(sys.argv[1])
    folder.mkdir()
    with contextlib.chdir(folder):
        truth = write_texts(12, 12)
        assert main(["suggest", *CLASSES, "size=2", "output=batch.csv"]) == 0
        check_every_row("batch.csv")
        assert main(["accept", "input=batch.csv", "output=texts-labelled.csv"]) == 0
        page = Running(*CLASSES, "overlap=1")
        page.ask("add", name="other")
        cards = page.label(truth, 4)
        page.ask("undo", event=page.ask("status")["status"]["undoable"])
        page.ask("skip", key=cards[3]["key"])
        page.ask("note", key=cards[0]["key"], text="ŋ")
        page.label(truth | {card["texts"][0]: "other" for card in cards[:2]}, 3, "B")
        page.ask("decide", "B", key=cards[0]["key"], rows=[["other"]])
        page.ask("rename", old="trade", name="commerce")
        page.ask("export")
        Path("cards.json").write_text(json.dumps(page.listed()["cards"]) + "\n")
        page.stop()
        Path("batch.csv").unlink()
        for lock in Path("outputs/batches").glob(".*.lock"):
            lock.unlink()
        shutil.rmtree("outputs/work", ignore_errors=True)
