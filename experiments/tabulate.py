"""Rewrites the README's table of papers from their recorded verdicts. Usage: tabulate.py README.md"""

import csv
import re
import sys
from collections import Counter
from pathlib import Path

from deeplo.config.experiment import experiment_folders, load_experiment

_TABLE = re.compile(r"^\| Paper \|.*?\n\n", re.MULTILINE | re.DOTALL)


def with_table(readme: str) -> str:
    rows = ["| Paper | `make reproduce-` | Claims that hold | Fail | Are unclear |", "|---|---|--:|--:|--:|"]
    for name, folder in experiment_folders([]).items():
        with (folder / "verdicts.csv").open(encoding="utf-8") as file:
            counts = Counter(row["verdict"] for row in csv.DictReader(file))
        link = f"[{load_experiment(name, []).title}](experiments/{name}/README.md)"
        rows.append(f"| {link} | `{name}` | {counts['holds']} | {counts['fails']} | {counts['unclear']} |")
    return _TABLE.sub(lambda match: "\n".join(rows) + "\n\n", readme)


if __name__ == "__main__":
    path = Path(sys.argv[1])
    path.write_text(with_table(path.read_text("utf-8")), "utf-8")
