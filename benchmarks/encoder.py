"""The frozen encoder against plain transformers with the same layers, and against the machine's peak. One minute.

All read the same 120 sentences of Hungarian dev with eight layers of XLM-R, on one thread. Times are CPU seconds, from
words to the last layer's states, and the better of two turns.
"""

import sys
import time
from collections.abc import Callable, Sequence

import psutil
import torch
import transformers

from deeplo.core.sampling import in_chunks
from deeplo.corpora.tagging.ud import Treebank
from deeplo.encoders.checkpoint import Checkpoint
from deeplo.encoders.frozen import FrozenEncoder
from deeplo.encoders.transformer import quietly
from deeplo.encoders.usage import PLAIN
from deeplo.runner.workers.predicting import CHUNK_WORDS
from deeplo.tasks import task_named
from support.measuring import Figures
from support.peak import peak

NAME, LAYERS, WIDTH, BATCH = "FacebookAI/xlm-roberta-base", 8, 768, 32


def plain(checkpoint: Checkpoint) -> Callable[[Sequence[Sequence[str]]], None]:
    with quietly():
        model = transformers.AutoModel.from_pretrained(checkpoint.folder, num_hidden_layers=LAYERS).eval()
        tokenizer = transformers.AutoTokenizer.from_pretrained(checkpoint.folder)

    @torch.inference_mode()
    def encode(sentences: Sequence[Sequence[str]]) -> None:
        for start in range(0, len(sentences), BATCH):
            words = list(map(list, sentences[start : start + BATCH]))
            model(**tokenizer(words, is_split_into_words=True, padding=True, return_tensors="pt"))

    return encode


def seconds(work: Callable[[], object]) -> float:
    began = time.process_time()
    work()
    return time.process_time() - began


def main() -> int:
    torch.set_num_threads(1)
    figures, checkpoint = Figures(), Checkpoint.on_hub(NAME, None, None)
    examples = Treebank(language="hungarian").load(task_named("pos"))["dev"].examples[:120]
    sentences = [example.input for example in examples]
    own, before = (
        FrozenEncoder(checkpoint, LAYERS, WIDTH, accelerator="cpu", usage=PLAIN),
        psutil.Process().memory_info(),
    )
    own(sentences[:20])
    after, splitter, theirs = psutil.Process().memory_info(), own.transformer.splitter, plain(checkpoint)
    pieces = {text: sum(len(window.pieces) for window in splitter.windows(text)) for text in sentences}

    def as_predict_does() -> None:
        for chunk in in_chunks(examples, CHUNK_WORDS):
            own.forget()
            own([example.input for example in chunk])

    ways = {
        "deeplo": as_predict_does,
        f"transformers, in batches of {BATCH}": lambda: theirs(sentences),
        "transformers, the same sorted by length": lambda: theirs(sorted(sentences, key=pieces.__getitem__)),
    }
    turns = [{name: seconds(work) for name, work in ways.items()} for _ in range(2)]
    times = {name: min(turn[name] for turn in turns) for name in ways}
    for name, spent in times.items():
        figures.add(f"{name}: words a second", sum(map(len, sentences)) / spent)
    spent = times.pop("deeplo")
    for (name, other), least in zip(times.items(), (1.5, None), strict=True):
        figures.add(f"Times as fast as {name}", other / spent, least=least)
    # A layer multiplies each piece by 12 matrices of WIDTH × WIDTH, and twice by the other pieces. Padding is no work.
    operations = sum(2 * LAYERS * WIDTH * length * (12 * WIDTH + 2 * length) for length in pieces.values())
    figures.add(f"Share of the peak of {(best := peak()) / 1e9:.0f} GFLOP/s, %", 100 * operations / spent / best)
    shared = after.shared - before.shared
    figures.add("The encoder's memory that is its process's own, MB", (after.rss - before.rss - shared) / 1e6)
    figures.add("That which processes share, MB", shared / 1e6)
    return figures.status


if __name__ == "__main__":
    sys.exit(main())
