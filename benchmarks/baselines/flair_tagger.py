"""Flair's BiLSTM-CRF over characters and words, with nothing pretrained. Usage: flair_tagger.py TRAIN DEV TEST EPOCHS

The files have a word and its tag on each line. The last line of the output gives the accuracy on test.
"""

import sys
import tempfile
from pathlib import Path

import flair
import torch
from flair.data import Dictionary
from flair.datasets import ColumnCorpus
from flair.embeddings import CharacterEmbeddings, OneHotEmbeddings, StackedEmbeddings
from flair.models import SequenceTagger
from flair.trainers import ModelTrainer

flair.set_seed(1)
train, dev, test = map(Path, sys.argv[1:4])
corpus = ColumnCorpus(
    train.parent, {0: "text", 1: "pos"}, train.name, test.name, dev.name, column_delimiter="\t", comment_symbol=None
)
characters = Dictionary()
for character in sorted({each for sentence in corpus.train for word in sentence for each in word.text}):
    characters.add_item(character)
with tempfile.TemporaryDirectory() as scratch:
    characters.save(f"{scratch}/characters")
    spelling = CharacterEmbeddings(f"{scratch}/characters", char_embedding_dim=50, hidden_size_char=50)
    embeddings = StackedEmbeddings([spelling, OneHotEmbeddings.from_corpus(corpus, min_freq=2, embedding_length=64)])
    tagger = SequenceTagger(embeddings, corpus.make_label_dictionary("pos", add_unk=True), "pos", hidden_size=100)
    # Stored embeddings of dev would not follow the training.
    schedule = {
        "optimizer": torch.optim.Adam,
        "learning_rate": 0.01,
        "mini_batch_size": 8,
        "embeddings_storage_mode": "none",
    }
    result = ModelTrainer(tagger, corpus).train(
        scratch, max_epochs=int(sys.argv[4]), save_final_model=False, **schedule
    )
print(f"accuracy={result['test_score']:.4f}")
