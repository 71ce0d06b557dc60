"""Baseline (b): the single-task tagger of Kann et al. (2018) in ordinary, competent Lightning.

Batched, packed sequences, DataLoader, CSVLogger and ModelCheckpoint on dev accuracy.
Usage: kann_lightning.py TRAIN DEV TEST EPOCHS SEED [--batch-size 8]
(CoNLL-U; TRAIN is cut to its first 478 tokens.)
The last line gives test accuracy and CPU seconds (from reading data to testing, without imports).
Not stated in the paper, chosen here: noise sigma 0.2, Adam lr 1e-3, dropout = replacement by UNK.
"""

import argparse
import tempfile
import time
from pathlib import Path

import pytorch_lightning as pl
import torch
from pytorch_lightning.callbacks import ModelCheckpoint
from pytorch_lightning.loggers import CSVLogger
from torch import nn
from torch.nn.utils.rnn import pack_padded_sequence, pack_sequence, pad_sequence
from torch.utils.data import DataLoader

TRAIN_TOKENS, DROPOUT, NOISE, UNK = 478, 0.25, 0.2, 0


def read_conllu(path, max_tokens=None):
    """Return sentences as lists of (form, UPOS), stopping after max_tokens tokens."""
    sentences, count = [[]], 0
    with Path(path).open(encoding="utf-8") as lines:
        for line in lines:
            fields = line.rstrip("\n").split("\t")
            if not line.strip():
                sentences.append([])
            elif fields[0].isdigit():
                sentences[-1].append((fields[1], fields[3]))
                count += 1
                if count == max_tokens:
                    break
    return [s for s in sentences if s]


def index(items, start):
    return {item: i for i, item in enumerate(sorted(set(items)), start)}


def collate(batch):
    """Flatten a batch to tokens: word ids, padded characters, word lengths, sentence lengths, tags."""
    chars = [torch.tensor(word) for _, c, _ in batch for word in c]
    return (
        torch.tensor([i for w, _, _ in batch for i in w]),
        pad_sequence(chars),
        torch.tensor([len(word) for word in chars]),
        [len(w) for w, _, _ in batch],
        pack_sequence([torch.tensor(t) for _, _, t in batch], enforce_sorted=False).data,
    )


class Tagger(pl.LightningModule):
    def __init__(self, n_words, n_chars, n_tags):
        super().__init__()
        self.word_emb = nn.Embedding(n_words, 64)
        self.char_emb = nn.Embedding(n_chars, 300)
        self.char_lstm = nn.LSTM(300, 100, bidirectional=True)
        self.word_lstm = nn.LSTM(264, 100, bidirectional=True)
        self.out = nn.Linear(200, n_tags)

    def drop(self, ids):
        return ids.masked_fill(torch.rand(ids.shape) < DROPOUT, UNK) if self.training else ids

    def forward(self, words, chars, word_lengths, sentence_lengths):
        """Return logits in packed order, the order in which collate returns the tags."""
        c = pack_padded_sequence(self.char_emb(self.drop(chars)), word_lengths, enforce_sorted=False)
        _, (h, _) = self.char_lstm(c)
        v = torch.cat([h[0], h[1]], dim=1)
        if self.training:
            v = v + NOISE * torch.randn_like(v)
        x = torch.cat([self.word_emb(self.drop(words)), v], dim=1)
        x = pack_sequence(x.split(sentence_lengths), enforce_sorted=False)
        return self.out(self.word_lstm(x)[0].data)

    def training_step(self, batch, _):
        *inputs, tags = batch
        loss = nn.functional.cross_entropy(self(*inputs), tags)
        self.log("train_loss", loss, on_step=False, on_epoch=True, batch_size=len(tags))
        return loss

    def log_accuracy(self, name, batch):
        *inputs, tags = batch
        self.log(name, (self(*inputs).argmax(1) == tags).float().mean(), batch_size=len(tags))

    def validation_step(self, batch, _):
        self.log_accuracy("dev_acc", batch)

    def test_step(self, batch, index):
        self.log_accuracy("test_acc", batch)

    def configure_optimizers(self):
        return torch.optim.Adam(self.parameters())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name, kind in [("train", str), ("dev", str), ("test", str), ("epochs", int), ("seed", int)]:
        parser.add_argument(name, type=kind)
    parser.add_argument("--batch-size", type=int, default=8, help="sentences per update")
    parser.add_argument("--profiler", help="a Lightning profiler, e.g. simple")
    args = parser.parse_args()
    torch.set_num_threads(1)
    torch.optim.Adam([torch.zeros(1)])  # keep the optimizer's lazy imports out of the timing
    start = time.process_time()
    pl.seed_everything(args.seed)

    splits = [read_conllu(args.train, TRAIN_TOKENS), read_conllu(args.dev), read_conllu(args.test)]
    tokens = [token for s in splits[0] for token in s]
    words = index((w for w, _ in tokens), 1)
    chars = index((c for w, _ in tokens for c in w), 1)
    tags = index((t for _, t in tokens), 0)

    def encode(sentence):  # a tag unseen in training becomes -1 and counts as an error
        return (
            [words.get(w, UNK) for w, _ in sentence],
            [[chars.get(c, UNK) for c in w] for w, _ in sentence],
            [tags.get(t, -1) for _, t in sentence],
        )

    train, dev, test = ([encode(s) for s in split] for split in splits)
    model = Tagger(len(words) + 1, len(chars) + 1, len(tags))
    with tempfile.TemporaryDirectory() as folder:
        checkpoint = ModelCheckpoint(folder, monitor="dev_acc", mode="max")
        trainer = pl.Trainer(
            accelerator="cpu",
            max_epochs=args.epochs,
            logger=CSVLogger(folder),
            callbacks=[checkpoint],
            enable_progress_bar=False,
            log_every_n_steps=1,
            profiler=args.profiler,
        )
        trainer.fit(
            model,
            DataLoader(train, args.batch_size, shuffle=True, collate_fn=collate),
            DataLoader(dev, 32, collate_fn=collate),
        )
        loader = DataLoader(test, 32, collate_fn=collate)
        score = trainer.test(model, loader, ckpt_path="best", verbose=False)[0]["test_acc"]
    print(f"best_dev={checkpoint.best_model_score:.4f}")
    print(f"accuracy={score:.4f} cpu_seconds={time.process_time() - start:.2f}")


if __name__ == "__main__":
    main()
