"""deeplo against spaCy, Flair and Yoyodyne, as whole commands on the same files. About eight minutes.

Usage: python benchmarks/peers.py [tagging] [normalization]. `PEERS_PYTHON` is a Python that has
baselines/requirements.txt, as `make bench` arranges. Times are CPU seconds on one thread, start-up included.
"""

import json
import sys
from pathlib import Path

from deeplo.corpora.normalization.historical import Historical
from deeplo.corpora.tagging.ud import Treebank
from support.measuring import DEEPLO, Figures, measure, peers_python, timed
from support.splits import written

LANGUAGES = ("tamil", "irish", "hungarian", "lithuanian")
# Epochs: on Hungarian dev, spaCy gains until about 60, and Flair is still gaining at 20. Their defaults run far longer.
TAGGERS = {"spaCy": ("spacy_tagger.py", "60"), "Flair": ("flair_tagger.py", "35")}
HIDDEN_SIZE, LEARNING_RATE = "100", "0.005"


def own(files: list[Path], *keys: str) -> tuple[float, float]:
    given = (f"dataset.{file.stem}={file}" for file in files)
    run = timed(*DEEPLO, *keys, *given, f"out={files[0].parent / 'out'}", "--json")
    return json.loads(run.output)["runs"][0]["metrics"]["test"]["accuracy"], run.cpu


def peer(files: list[Path], script: str, *settings: str) -> tuple[float, float]:
    run = timed(peers_python(), Path(__file__).parent / "baselines" / script, *files, *settings)
    return float(run.output.rpartition("accuracy=")[2]), run.cpu


def compare(
    figures: Figures, data: str, runs: dict[str, tuple[float, float]], least_gain: float, least_lead: float
) -> None:
    print(f"{data}: " + "; ".join(f"{name} {score:.3f} in {seconds:.1f} s" for name, (score, seconds) in runs.items()))
    score, seconds = runs.pop("deeplo")
    for name, theirs in runs.items():
        figures.add(f"  Times as fast as {name}", theirs[1] / seconds, least=least_gain)
        figures.add("  Points of accuracy ahead of it", 100 * (score - theirs[0]), least=least_lead)


def tagging(figures: Figures, scratch: Path) -> None:
    for language in LANGUAGES:
        files = written(
            Treebank(language=language, size=478, sample="first", dev_size=1000), "pos", scratch / language, ".tsv"
        )
        peers = {name: peer(files, *script) for name, script in TAGGERS.items()}
        compare(figures, language.title(), {"deeplo": own(files, "task=pos")} | peers, 5, 0.1)


def normalization(figures: Figures, scratch: Path) -> None:
    """Both search greedily. Yoyodyne stops after 5 epochs without a gain; deeplo spends some of its lead on 12."""
    pairs = Historical(language="icelandic", size=5000, sample="first", dev_size=1000)
    files = written(pairs, "normalization", scratch / "icelandic", ".tsv")
    keys = (
        f"model.hidden_size={HIDDEN_SIZE}",
        f"model.attention_size={HIDDEN_SIZE}",
        f"trainer.learning_rate={LEARNING_RATE}",
    )
    runs = {"deeplo": own(files, "task=normalization", "model=seq2seq", "model.beam=1", "trainer.patience=12", *keys)}
    compare(
        figures, "Icelandic", runs | {"Yoyodyne": peer(files, "yoyodyne_seq2seq.py", HIDDEN_SIZE, LEARNING_RATE)}, 2, 0
    )


if __name__ == "__main__":
    sys.exit(measure(tagging, normalization))
