"""Train spaCy's small tagger or UDPipe 1, or tag running text with it into CoNLL-U.

Usage: tagging_speed.py {spacy,udpipe} train TRAIN.conllu MODEL, or {spacy,udpipe} tag MODEL TEXT OUTPUT.conllu
Tagging uses all cores: spaCy through its own processes, and UDPipe, which has none, through a pool over the lines.
"""

import multiprocessing
import os
import sys
from pathlib import Path

sys.modules["torch"] = None  # spaCy does not need it, and would spend seconds importing it where it is installed


def train_spacy(train: str, model: str) -> None:
    import spacy
    from spacy.cli.init_config import init_config
    from spacy.tokens import Doc
    from spacy.training import Example

    nlp = spacy.util.load_model_from_config(init_config(lang="en", pipeline=["tagger"]), auto_fill=True)
    blocks = Path(train).read_text("utf-8").strip().split("\n\n")
    sentences = [[line.split("\t") for line in block.split("\n") if line[0] != "#"] for block in blocks]
    examples = [
        Example.from_dict(Doc(nlp.vocab, [row[1] for row in rows]), {"tags": [row[3] for row in rows]})
        for rows in sentences
    ]
    optimizer = nlp.initialize(lambda: examples)
    for _ in range(20):
        nlp.update(examples, sgd=optimizer)
    nlp.to_disk(model)


def tag_spacy(model: str, text: str, output: str) -> None:
    import spacy

    with Path(text).open(encoding="utf-8") as lines, Path(output).open("w", encoding="utf-8") as file:
        for words in spacy.load(model).pipe(map(str.strip, lines), batch_size=128, n_process=os.cpu_count()):
            file.write("".join(f"{w.i + 1}\t{w.text}\t_\t{w.tag_}\t_\t_\t_\t_\t_\t_\n" for w in words) + "\n")


def train_udpipe(train: str, model: str) -> None:
    from ufal import udpipe

    reader, sentences = udpipe.InputFormat.newConlluInputFormat(), udpipe.Sentences()
    reader.setText(Path(train).read_text("utf-8"))
    while reader.nextSentence(sentence := udpipe.Sentence()):
        sentences.push_back(sentence)
    tagger = "use_lemma=0;provide_lemma=0;use_xpostag=0;provide_xpostag=0;use_feats=0;provide_feats=0"
    trained = udpipe.Trainer.train("morphodita_parsito", sentences, udpipe.Sentences(), "epochs=10", tagger, "none")
    Path(model).write_bytes(trained if isinstance(trained, bytes) else trained.encode(errors="surrogateescape"))


def tag_udpipe(model: str, text: str, output: str) -> None:
    from ufal import udpipe

    global PIPELINE  # the pool's processes inherit it
    loaded = udpipe.Model.load(model)
    PIPELINE = udpipe.Pipeline(loaded, "tokenize", udpipe.Pipeline.DEFAULT, udpipe.Pipeline.NONE, "conllu")
    with Path(text).open(encoding="utf-8") as lines, multiprocessing.get_context("fork").Pool() as pool:
        Path(output).write_text("".join(pool.imap(_tagged_by_udpipe, lines, chunksize=128)), "utf-8")


def _tagged_by_udpipe(line: str) -> str:
    return PIPELINE.process(line)


if __name__ == "__main__":
    globals()[f"{sys.argv[2]}_{sys.argv[1]}"](*sys.argv[3:])
