"""Scores task=treebank from raw text on five small treebanks, with the scorer and validator of Universal Dependencies.

python benchmarks/slow/treebank.py [--split dev] [--systems parser pretrained related udpipe] [--languages kazakh tamil]
python benchmarks/slow/treebank.py --scaling

With --gold-words, the systems are given the test set's sentences and words. The system udpipe needs
`pip install ufal.udpipe`, and spends most of its time on its tokenizer, which --gold-words leaves out.
"""

import argparse
import io
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from pathlib import Path
from statistics import mean

from udtools import Validator, udeval

from deeplo.core.learner import Context, Data, Target
from deeplo.core.read_options import ReadOptions
from deeplo.corpora.tagging.small_treebanks import LANGUAGES, SmallTreebanks
from deeplo.datasets import ud_sample
from deeplo.models.parsing.parser import Parser
from deeplo.models.pretrained.pretrained import Pretrained
from deeplo.tasks.treebank.task import Treebank

SYSTEMS = ("parser", "pretrained", "related", "udpipe")
METRICS = ("Sentences", "Words", "UPOS", "UFeats", "Lemmas", "UAS", "LAS")

Annotate = Callable[[Path, Path], object]


def split_file(language: str, split: str) -> Path | None:
    return next((pin.fetch() for pin in SmallTreebanks(language=language).pins() if split in pin.path), None)


def raw_text(gold: Path) -> str:
    """Join all sentences into one paragraph, so that nothing gives their ends away."""
    lines = gold.read_text("utf-8").splitlines()
    return " ".join(line.removeprefix("# text = ") for line in lines if line.startswith("# text = ")) + "\n"


def only_words(gold: Path) -> str:
    """Keep the ids, forms and spacing of the words and multiword tokens, and blank all annotation."""
    rows = (line.split("\t") for line in gold.read_text("utf-8").splitlines())
    return "".join(
        "\t".join(
            [*cells[:2], *"_" * 7, "SpaceAfter=No" if "SpaceAfter=No" in cells[9] else "_"] if cells[1:] else cells
        )
        + "\n"
        for cells in rows
        if not (cells[1:] and "." in cells[0])
    )


def train_deeplo(system: str, path: Path) -> Annotate:
    """All five languages are left out of the related treebanks, so that one fit on those serves them all."""
    task, resources = Treebank(), {}
    corpus = task.read(path, ReadOptions(), "train")
    if system == "related":
        names = [name for name in ud_sample.LICENCES if ud_sample.language_of(name) not in LANGUAGES]
        resources["related"] = {n: task.read(ud_sample.sample_file(n), ReadOptions(), n).examples for n in names}
    learner = Parser() if system == "parser" else Pretrained()
    model = learner.fit(Data({"main": Target(task, corpus.examples)}, resources=resources), Context()).model
    task = task.trained_on(corpus)
    return lambda source, output: task.annotate(model.predict, source, output, ReadOptions())


def train_udpipe(path: Path, folder: Path, gold_words: bool) -> Annotate:
    """UDPipe 1 with its default settings, but for a tokenizer of 15 epochs. Its usual 100 take eight minutes."""
    from ufal import udpipe

    reader, sentences = udpipe.InputFormat.newConlluInputFormat(), udpipe.Sentences()
    reader.setText(path.read_text("utf-8"))
    while reader.nextSentence(sentence := udpipe.Sentence()):
        sentences.append(sentence)
    tokenizer, input_format = ("none", "conllu") if gold_words else ("epochs=15", "tokenize")
    trained = udpipe.Trainer.train("morphodita_parsito", sentences, udpipe.Sentences(), tokenizer, "", "")
    (folder / "model.udpipe").write_bytes(trained)
    model = udpipe.Model.load(str(folder / "model.udpipe"))
    return lambda source, output: output.write_text(
        udpipe.Pipeline(model, input_format, "", "", "conllu").process(source.read_text("utf-8")), "utf-8"
    )


def measure(system: str, train: Path, gold: Path, folder: Path, gold_words: bool) -> dict[str, float]:
    started = time.process_time()
    annotate = train_udpipe(train, folder, gold_words) if system == "udpipe" else train_deeplo(system, train)
    seconds = time.process_time() - started
    source = folder / ("words.conllu" if gold_words else "raw.txt")
    source.write_text(only_words(gold) if gold_words else raw_text(gold), "utf-8")
    annotate(source, output := folder / "output.conllu")
    scores = udeval.evaluate(udeval.load_conllu_file(str(gold)), udeval.load_conllu_file(str(output)))
    state = Validator(lang="ud", level=2, output=io.StringIO(), max_store=100).validate_files([str(output)])
    return {name: 100 * scores[name].f1 for name in METRICS} | {"invalid": len(state.error_tracker), "CPU s": seconds}


def scaling(folder: Path) -> None:
    """Annotate 130 sentences, and then ten times as many. Memory is traced in a second pass, since that is slow."""
    train, test = (split_file("kazakh", split) for split in ("train", "test"))
    annotate, lines = train_deeplo("parser", train), test.read_text("utf-8").splitlines()
    text = "".join([line.removeprefix("# text = ") + "\n" for line in lines if line.startswith("# text = ")][:130])
    for copies in (1, 1, 10):  # the first pass warms up
        (folder / "raw.txt").write_text(text * copies, "utf-8")
        started = time.process_time()
        words = annotate(folder / "raw.txt", folder / "output.conllu").counts["tokens"]
        seconds = time.process_time() - started
        tracemalloc.start()
        annotate(folder / "raw.txt", folder / "output.conllu")
        print(f"{words:,} words: {seconds:.2f} CPU s, peak of {tracemalloc.get_traced_memory()[1] / 1e6:.1f} MB")
        tracemalloc.stop()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    parser.add_argument("--systems", nargs="+", choices=SYSTEMS, default=SYSTEMS)
    parser.add_argument("--languages", nargs="+", choices=LANGUAGES, default=LANGUAGES)
    parser.add_argument("--gold-words", action="store_true")
    parser.add_argument("--scaling", action="store_true")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if arguments.scaling:
            scaling(Path(folder))
            return
        for system in arguments.systems:
            rows = []
            for language in arguments.languages:
                if gold := split_file(language, arguments.split):
                    train = split_file(language, "train")
                    rows.append(measure(system, train, gold, Path(folder), arguments.gold_words))
                    print(system, language, *(f"{k} {v:.2f}" for k, v in rows[-1].items()), sep="  ", flush=True)
            print(system, "mean", *(f"{name} {mean(row[name] for row in rows):.2f}" for name in rows[0]), sep="  ")


if __name__ == "__main__":
    main()
