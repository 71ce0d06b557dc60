"""Baseline (a): the single-task tagger of Kann et al. (2018), written as DyNet code would be.

One sentence per update; the character BiLSTM is called word by word.
Usage: kann_plain.py TRAIN DEV TEST EPOCHS SEED   (CoNLL-U; TRAIN is cut to its first 478 tokens)
The last line gives test accuracy and CPU seconds (from reading data to testing, without imports).
Not stated in the paper, chosen here: noise sigma 0.2, Adam lr 1e-3, dropout = replacement by UNK.
"""

import argparse
import copy
import random
import time
from pathlib import Path

import torch
from torch import nn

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


class Tagger(nn.Module):
    def __init__(self, n_words, n_chars, n_tags):
        super().__init__()
        self.word_emb = nn.Embedding(n_words, 64)
        self.char_emb = nn.Embedding(n_chars, 300)
        self.char_lstm = nn.LSTM(300, 100, bidirectional=True)
        self.word_lstm = nn.LSTM(264, 100, bidirectional=True)
        self.out = nn.Linear(200, n_tags)

    def drop(self, ids):
        return ids.masked_fill(torch.rand(ids.shape) < DROPOUT, UNK) if self.training else ids

    def forward(self, words, chars):
        vectors = []
        for word in chars:
            _, (h, _) = self.char_lstm(self.char_emb(self.drop(torch.tensor(word))))
            vectors.append(h.flatten())
        v = torch.stack(vectors)
        if self.training:
            v = v + NOISE * torch.randn_like(v)
        x = torch.cat([self.word_emb(self.drop(torch.tensor(words))), v], dim=1)
        return self.out(self.word_lstm(x)[0])


@torch.no_grad()
def accuracy(model, data):
    model.eval()
    hits = sum((model(w, c).argmax(1) == torch.tensor(t)).sum().item() for w, c, t in data)
    return hits / sum(len(t) for _, _, t in data)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name, kind in [("train", str), ("dev", str), ("test", str), ("epochs", int), ("seed", int)]:
        parser.add_argument(name, type=kind)
    args = parser.parse_args()
    torch.set_num_threads(1)
    torch.optim.Adam([torch.zeros(1)])  # keep the optimizer's lazy imports out of the timing
    start = time.process_time()
    random.seed(args.seed)
    torch.manual_seed(args.seed)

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
    optimizer = torch.optim.Adam(model.parameters())
    best, best_state, train_s, dev_s = -1.0, model.state_dict(), 0.0, 0.0
    for _ in range(args.epochs):
        t0 = time.process_time()
        model.train()
        random.shuffle(train)
        for w, c, t in train:
            optimizer.zero_grad()
            nn.functional.cross_entropy(model(w, c), torch.tensor(t)).backward()
            optimizer.step()
        t1 = time.process_time()
        score = accuracy(model, dev)
        if score > best:
            best, best_state = score, copy.deepcopy(model.state_dict())
        train_s += t1 - t0
        dev_s += time.process_time() - t1
    model.load_state_dict(best_state)
    score = accuracy(model, test)
    print(f"best_dev={best:.4f} train_seconds={train_s:.2f} dev_seconds={dev_s:.2f}")
    print(f"accuracy={score:.4f} cpu_seconds={time.process_time() - start:.2f}")


if __name__ == "__main__":
    main()
