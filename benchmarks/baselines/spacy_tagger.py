"""spaCy's tagger, with the config that it recommends for a CPU. Usage: spacy_tagger.py TRAIN DEV TEST EPOCHS

The files have a word and its tag on each line. The last line of the output gives the accuracy on test.
"""

import sys
import tempfile
from pathlib import Path

sys.modules["torch"] = None  # spaCy does not need it, and would spend seconds importing it where it is installed

import spacy  # noqa: E402
from spacy.cli.init_config import init_config  # noqa: E402
from spacy.cli.train import train  # noqa: E402
from spacy.tokens import Doc, DocBin  # noqa: E402


def read(path: str, vocabulary: spacy.Vocab) -> list[Doc]:
    sentences = (
        [line.split("\t") for line in block.split("\n")] for block in Path(path).read_text().strip().split("\n\n")
    )
    return [Doc(vocabulary, [row[0] for row in rows], tags=[row[1] for row in rows]) for rows in sentences]


with tempfile.TemporaryDirectory() as scratch:
    folder, vocabulary = Path(scratch), spacy.blank("xx").vocab
    # By default it checks every 200 updates, which here would be once.
    settings = {"training.max_epochs": int(sys.argv[4]), "training.eval_frequency": 50}
    settings |= {f"corpora.{split}.gold_preproc": True for split in ("train", "dev")}
    for split, path in zip(("train", "dev"), sys.argv[1:], strict=False):
        DocBin(docs=read(path, vocabulary)).to_disk(folder / f"{split}.spacy")
        settings[f"paths.{split}"] = str(folder / f"{split}.spacy")
    init_config(lang="xx", pipeline=["tagger"], optimize="efficiency").to_disk(folder / "config.cfg")
    train(folder / "config.cfg", folder, overrides=settings)
    tagger, gold = spacy.load(folder / "model-best"), read(sys.argv[3], vocabulary)
    tagged = tagger.pipe(Doc(tagger.vocab, [word.text for word in each]) for each in gold)
    hits = [a.tag_ == b.tag_ for pair in zip(gold, tagged, strict=True) for a, b in zip(*pair, strict=True)]
    print(f"accuracy={sum(hits) / len(hits):.4f}")
