"""One round of Main/Eval over a large pool, as a whole command. Needs no download.

Usage: python benchmarks/large_pool.py [SIZE ...]. The texts are generated to be like product names: about five
words, 132 classes, 3,000 labelled, and feedback that is wrong for 30%.
"""

import csv
import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

CLASSES, OWN_WORDS, SHARED_WORDS = 132, 300, 20_000
SIZES = (100_000, 1_000_000)


def write_products(path: Path, count: int, seed: int, labelled: bool) -> None:
    letters = np.random.default_rng(0).choice(
        list("aaeeiioubcdfghklmnprrsstt"), (CLASSES * OWN_WORDS + SHARED_WORDS, 9)
    )
    words = ["".join(row[: 4 + number % 5]) for number, row in enumerate(letters)]
    rng = np.random.default_rng(seed)
    classes = rng.integers(CLASSES, size=count)
    feedback = np.where(rng.random(count) < 0.3, (classes + rng.integers(1, CLASSES, count)) % CLASSES, classes)
    own = SHARED_WORDS + classes[:, None] * OWN_WORDS + (OWN_WORDS ** rng.random((count, 7))).astype(int) - 1
    shared = (SHARED_WORDS ** rng.random((count, 7))).astype(int) - 1
    texts = np.where(rng.random((count, 7)) < 0.4, own, shared)
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["text", "seller", "label"][: 2 + labelled])
        for text, length, chosen, label in zip(texts, rng.integers(3, 8, count), feedback, classes, strict=True):
            writer.writerow([" ".join(words[w] for w in text[:length]), f"c{chosen}", f"c{label}"][: 2 + labelled])


def gigabytes_under(root: int) -> float:
    """Resident memory of a process and all that it started."""
    listing = subprocess.run(["ps", "-A", "-o", "pid=,ppid=,rss="], capture_output=True, text=True, check=True).stdout
    processes = [tuple(map(int, line.split())) for line in listing.splitlines()]
    family = {root}
    while children := {pid for pid, parent, _ in processes if parent in family} - family:
        family |= children
    return sum(kilobytes for pid, _, kilobytes in processes if pid in family) * 1024 / 1e9


def one_round(folder: Path, size: int) -> float:
    write_products(folder / "unlabelled.csv", size, 3, labelled=False)
    files = [f"dataset.{role}={folder / role}.csv" for role in ("train", "dev", "unlabelled")]
    settings = ["task=classification", "dataset.feedback=seller", "strategy=main_eval", "strategy.rounds=1"]
    command = [sys.executable, "-m", "deeplo", *files, *settings, f"out={folder}", "--json"]
    before, peak = resource.getrusage(resource.RUSAGE_CHILDREN), 0.0
    with (folder / "result.json").open("w") as output:
        process = subprocess.Popen(command, stdout=output, stderr=subprocess.DEVNULL)
        while process.poll() is None:
            peak = max(peak, gigabytes_under(process.pid))
            time.sleep(1)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    first, last = json.loads((folder / "result.json").read_text())["runs"][0]["rounds"]
    scores = " to ".join(f"{each['metrics']['dev']['accuracy']:.3f}" for each in (first, last))
    accepted = last["accepted"]["accepted"]
    print(f"{size:,} texts: {seconds:.0f} CPU s, {peak:.2f} GB, {accepted:,} accepted, accuracy {scores}", flush=True)
    return seconds


def main() -> None:
    sizes = [int(size) for size in sys.argv[1:]] or SIZES
    with tempfile.TemporaryDirectory() as scratch:
        write_products(Path(scratch, "train.csv"), 3000, 1, labelled=True)
        write_products(Path(scratch, "dev.csv"), 1000, 2, labelled=True)
        seconds = [one_round(Path(scratch), size) for size in sizes]
    print(f"{sizes[-1] / sizes[0]:g} times the pool took {seconds[-1] / seconds[0]:.1f} times as long")


if __name__ == "__main__":
    main()
