"""Rewrites the README's table of papers from their recorded verdicts. Usage: tabulate.py README.md"""

import csv
import re
import sys
from collections import Counter
from pathlib import Path

from deeplo.config.experiment import experiment_folders, load_experiment
from deeplo.report.findings import signed
from deeplo.stats.verdicts import FAILS, HOLDS, NOT_RUN, UNCLEAR, UNTESTABLE

_TABLE = re.compile(r"^\| Paper \|.*?\n\n", re.MULTILINE | re.DOTALL)
_HEADER = [
    "| Paper | `make reproduce-` | Headline claim | Its figure | Ours | Hold | Fail | Unclear | Untestable | Not run |",
    "|---|---|---|--:|--:|--:|--:|--:|--:|--:|",
]


def with_table(readme: str) -> str:
    rows = [*_HEADER, *map(_row, experiment_folders([]))]
    return _TABLE.sub(lambda match: "\n".join(rows) + "\n\n", readme)


def _row(name: str) -> str:
    """The headline is an experiment's first claim. Only the paper's own claims are counted."""
    experiment = load_experiment(name, [])
    with (experiment.folder / "verdicts.csv").open(encoding="utf-8") as file:
        recorded = list(csv.DictReader(file))
    counts = Counter(row["verdict"] for claim, row in zip(experiment.claims, recorded, strict=True) if claim.source)
    headline, found = experiment.claims[0], recorded[0]
    cells = [
        f"[{experiment.title}](experiments/{name}/README.md)",
        f"`{name}`" if experiment.page_scale == "quick" else f"`{name} SCALE={experiment.page_scale}`",
        f"{headline.name}: **{found['verdict']}**",
        signed(headline.paper),
        signed(float(found["difference"]) if found["difference"] and found["verdict"] != UNTESTABLE else None),
        *(str(counts[verdict]) for verdict in (HOLDS, FAILS, UNCLEAR, UNTESTABLE, NOT_RUN)),
    ]
    return f"| {' | '.join(cells)} |"


if __name__ == "__main__":
    path = Path(sys.argv[1])
    path.write_text(with_table(path.read_text("utf-8")), "utf-8")
