"""How long the commands that do no work take, and what very many classes cost. Needs no download."""

import csv
import json
import os
import random
import statistics
import sys
from pathlib import Path

from support.measuring import DEEPLO, Figures, measure, timed

TEXTS = 7000


def starting(figures: Figures, scratch: Path) -> None:
    def seconds(*command: str) -> float:
        return statistics.median(timed(*command).wall for _ in range(7))

    os.environ["DEEPLO_CACHE"] = str(scratch / "cache")
    figures.add("python -c 'import omegaconf', s", unit := seconds(sys.executable, "-c", "import omegaconf"))
    figures.add("The first deeplo list of an installation, s", timed(*DEEPLO, "list").wall)
    for word in ("--help", "list"):
        figures.add(f"deeplo {word} takes {(spent := seconds(*DEEPLO, word)):.2f} s; ratio", spent / unit, most=5)


def write_classes(path: Path, classes: int) -> None:
    """A text has two of its class's three words, and four of 20,000 others that follow Zipf's law."""
    rng = random.Random(0)
    words = ["".join(rng.choices("abcdefghijklmnopqrstuvwxyz", k=rng.randint(3, 9))) for _ in range(20_000)]
    own = [rng.sample(words, 3) for _ in range(classes)]
    others = rng.choices(words, [1 / rank for rank in range(1, len(words) + 1)], k=4 * TEXTS)
    with path.open("w", encoding="utf-8", newline="") as file:
        texts = (" ".join([*rng.sample(own[n % classes], 2), *others[4 * n : 4 * n + 4]]) for n in range(TEXTS))
        csv.writer(file).writerows([("text", "label"), *((text, f"c{n % classes}") for n, text in enumerate(texts))])


def classes(figures: Figures, scratch: Path) -> None:
    for count, keys in ((1000, []), (5000, []), (5000, ["dataset.folds=5"])):
        write_classes(train := scratch / "train.csv", count)
        ran = timed(*DEEPLO, "task=classification", f"dataset.train={train}", f"out={scratch}/out", *keys, "--json")
        folder = Path(json.loads(ran.output)["runs"][0]["path"])
        figures.add(f"{' '.join([f'{count:,} classes', *keys])}: s", ran.wall)
        figures.add("  Peak memory, MB", ran.megabytes, most=1500)
        figures.add("  The run's folder, MB", sum(path.stat().st_size for path in folder.rglob("*")) / 1e6, most=20)


if __name__ == "__main__":
    sys.exit(measure(starting, classes))
