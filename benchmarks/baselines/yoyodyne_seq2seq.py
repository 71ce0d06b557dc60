"""Yoyodyne's LSTM encoder-decoder with attention, on the default schedule of deeplo's `seq2seq`.

Usage: yoyodyne_seq2seq.py TRAIN DEV TEST HIDDEN_SIZE LEARNING_RATE. The files have a header, then a pair a line.
The last line of the output gives the accuracy on test, by greedy search.
"""

import json
import sys
import tempfile
from pathlib import Path

from yoyodyne.cli.main import python_interface

train, dev, test, size, rate = sys.argv[1:]
del sys.argv[1:]
with tempfile.TemporaryDirectory() as scratch:
    for path in (train, dev, test):
        Path(scratch, Path(path).name).write_text(Path(path).read_text().partition("\n")[2])
    train, dev, test = (f"{scratch}/{Path(path).name}" for path in (train, dev, test))
    encoder = {
        "class_path": "yoyodyne.models.modules.LSTMEncoder",
        "init_args": {"hidden_size": int(size), "embedding_size": 60},
    }
    model = {"source_encoder": encoder, "embedding_size": 60, "decoder_hidden_size": int(size)}
    model["optimizer"] = {"class_path": "yoyodyne.optimizers.Adam", "init_args": {"lr": float(rate)}}
    watched = {"monitor": "val_accuracy", "mode": "max"}
    stopping = {"class_path": "lightning.pytorch.callbacks.EarlyStopping", "init_args": watched | {"patience": 5}}
    logger = {"class_path": "lightning.pytorch.loggers.CSVLogger", "init_args": {"save_dir": scratch}}
    config = {
        "seed_everything": 1,
        "data": {
            "model_dir": scratch,
            "train": train,
            "val": dev,
            "predict": test,
            "batch_size": 50,
            "max_target_length": 32,
        },
        "model": {"class_path": "yoyodyne.models.SoftAttentionLSTMModel", "init_args": model},
        "trainer": {
            "accelerator": "cpu",
            "min_epochs": 10,
            "max_epochs": 100,
            "enable_progress_bar": False,
            "callbacks": [stopping],
            "logger": logger,
        },
        "checkpoint": watched | {"dirpath": scratch, "filename": "best"},
        "prediction": {"path": f"{scratch}/predicted.txt"},
    }
    (file := Path(scratch, "config.yaml")).write_text(json.dumps(config))
    python_interface(["fit", f"--config={file}"])
    python_interface(["predict", f"--config={file}", f"--ckpt_path={scratch}/best.ckpt"])
    predicted = Path(scratch, "predicted.txt").read_text().splitlines()
    gold = [line.split("\t")[1] for line in Path(test).read_text().splitlines()]
print(f"accuracy={sum(a == b for a, b in zip(gold, predicted, strict=True)) / len(gold):.4f}")
