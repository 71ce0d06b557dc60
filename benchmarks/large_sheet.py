"""`predict` and `estimate` take time in proportion to a sheet's rows. Both sheets have 200 labels."""

import json
import random
import sys
from pathlib import Path

import openpyxl

from deeplo.datasets.toy_language import ToyLanguage
from support.measuring import DEEPLO, Figures, measure, timed


def write_sheet(path: Path, rows: int) -> None:
    language, labelled = ToyLanguage(random.Random(0)), set(random.Random(1).sample(range(rows), 200))
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    sheet.append(["id", "source", "text", "label"])
    for number in range(rows):
        utterance = language.utterance()
        text = " ".join(token.word for token in utterance.tokens)
        sheet.append([number, f"source {number % 3}", text, utterance.topic if number in labelled else None])
    book.save(path)


def sheets(figures: Figures, folder: Path) -> None:
    seconds = {}
    for rows in (10_000, 100_000):
        write_sheet(sheet := folder / f"{rows}.xlsx", rows)
        keys = ("task=classification", f"dataset.train={sheet}")
        if not seconds:
            run = json.loads(timed(*DEEPLO, *keys, "--json", cwd=folder).output)["runs"][0]["path"]
        commands = {
            "predict": (f"run={run}", f"input={sheet}", f"output=out-{rows}.xlsx"),
            "estimate": (*keys, "by=source"),
        }
        for name, words in commands.items():
            used = timed(*DEEPLO, name, *words, cwd=folder)
            seconds[name, rows] = used.cpu
            figures.add(f"{name}, {rows:,} rows, in {used.megabytes:,.0f} MB: CPU seconds", used.cpu)
    for name in commands:
        figures.add(
            f"{name}: times as long for ten times the rows", seconds[name, 100_000] / seconds[name, 10_000], most=12
        )


if __name__ == "__main__":
    sys.exit(measure(sheets))
