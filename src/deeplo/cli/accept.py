"""`deeplo accept`: add an annotator's batch to the labelled data."""

import sys
from pathlib import Path

from deeplo.cli.command import Command, Outcome
from deeplo.cli.keys import READ_KEYS, listed, overwrites, plain_keys, read_options
from deeplo.config.build import typed
from deeplo.core.errors import amount, require
from deeplo.core.examples import nfc
from deeplo.core.system.windows import shell_words
from deeplo.labelling.accept import Request, accept, labelled_file, ledger_of
from deeplo.labelling.batch_files import read_batch
from deeplo.labelling.ledger import Ledger

_LAYOUT = ("format", "text_column", "label_column")
_PATH_KEYS = ("input", "output", "out", "dataset.train")


def run(command: Command) -> Outcome:
    given = plain_keys(command, (*_PATH_KEYS, "new_labels", "overwrite", *READ_KEYS))
    require(given.keys() >= {"input", "output"}, "Name both files: deeplo accept input=batch.xlsx output=more.tsv.")
    paths = {key: typed(given[key], key, Path) for key in _PATH_KEYS if key in given}
    batch = read_batch(paths["input"], read_options(given).encoding, may_be_treebank="dataset.train" in paths)
    train = paths.get("dataset.train") or labelled_file(batch)
    new_labels = [nfc(label) for label in listed(given.get("new_labels", ""))]

    options = {name: getattr(read_options(given), name) for key, name in READ_KEYS.items() if key in given}
    ledger = Ledger(paths["out"]) if "out" in paths else ledger_of(batch) or Ledger(Path("outputs"))
    done = accept(batch, Request(train, paths["output"], options, new_labels, overwrites(given)), ledger)
    for notice in done.notices:
        print(f"Warning: {notice}", file=sys.stderr)
    corrected = f", and corrected {done.corrected:,}" if done.corrected else ""
    print(f"Added {amount(done.added)}{corrected}. With those of {train}, {given['output']} has {amount(done.total)}.")
    if done.unfinished:
        how = "Set `checked = yes` in them" if batch.path.suffix.lower() == ".conllu" else "Put an x on their rows"
        print(f"Not checked, and so left out: {done.unfinished:,}. {how}, and accept the batch again.")
    if done.added["examples"]:
        keys = [f"dataset.train={given['output']}", *(f"dataset.{name}={value}" for name, value in done.keys.items())]
        dropped = [f"dataset.{name}" for name in batch.origin.options if name in _LAYOUT and name not in done.keys]
        without = f", without {' and '.join(dropped)} except in suggest" if dropped else ""
        print(f"From now on, use {shell_words(keys)}{without}.")
    counts = {"added": done.added, "counts": done.total, "corrected": done.corrected, "unfinished": done.unfinished}
    return Outcome({"output": str(paths["output"])} | counts | {"warnings": list(map(str, done.notices))})
