"""A small encoder with random weights, and a stand-in for the hub that serves folders."""

import shutil
import string
from types import SimpleNamespace

import huggingface_hub
import torch
import transformers

COMMIT = "c0ffee" + "0" * 34
POSITIONS = 34


def save_encoder(folder, seed=0):
    """A BERT of three layers that reads letter by letter, and so soon runs out of positions."""
    letters = string.ascii_lowercase
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", ".", *letters, *(f"##{letter}" for letter in letters)]
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 3, "num_attention_heads": 2}
    config = transformers.BertConfig(vocab_size=len(pieces), max_position_embeddings=POSITIONS, **sizes)
    with torch.random.fork_rng():
        torch.manual_seed(seed)
        transformers.BertModel(config).save_pretrained(folder)
    transformers.BertTokenizer({piece: number for number, piece in enumerate(pieces)}).save_pretrained(folder)
    return folder


class MockHub:
    """`downloads` lists the files that were fetched, each with the revision that was asked for.

    `main` is the commit that the branch is at. Like the real client, it gives what is cached when it `is_offline`.
    """

    def __init__(self, monkeypatch, cache, repositories):
        self.cache, self.repositories, self.downloads = cache, repositories, []
        self.main = self.last_seen = COMMIT
        self.is_offline = False
        for name in ("hf_hub_download", "model_info", "try_to_load_from_cache"):
            monkeypatch.setattr(huggingface_hub, name, getattr(self, name))

    def try_to_load_from_cache(self, repository, file, revision):
        path = self.cache / repository / (self.last_seen if revision in (None, "main") else revision) / file
        return str(path) if path.exists() else None

    def model_info(self, repository, revision, timeout):
        if self.is_offline:
            raise OSError("No connection.")
        folder = self.repositories[repository]
        names = [file.relative_to(folder).as_posix() for file in folder.rglob("*.*")]
        return SimpleNamespace(siblings=[SimpleNamespace(rfilename=name) for name in names])

    def hf_hub_download(self, repository, file, revision, tqdm_class):
        if self.is_offline and (cached := self.try_to_load_from_cache(repository, file, revision)):
            return cached
        if self.is_offline or repository not in self.repositories:
            raise OSError("404 Client Error.")
        self.downloads.append((file, revision))
        if tqdm_class is not None:
            with tqdm_class(total=3_000_000, initial=0, desc=file) as bar:
                bar.update(1_000_000)
        if revision in (None, "main"):
            revision = self.last_seen = self.main
        (path := self.cache / repository / revision / file).parent.mkdir(parents=True, exist_ok=True)
        return shutil.copy(self.repositories[repository] / file, path)
