"""The sample of Universal Dependencies that `dataset.related=ud` gives: about 1,000 words from each of 33 treebanks."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

from deeplo.core.examples import Example
from deeplo.core.system.files import cache_folder, replacing
from deeplo.datasets.downloads import Pin, catalogue

WORDS = 1000
CREDIT = "Each treebank was made by its contributors to Universal Dependencies (universaldependencies.org)."
UNIVERSAL_TAGS = frozenset(
    "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X".split()  # noqa: SIM905
)
_OWNER = "UniversalDependencies/UD_"
_LEAST_UNIVERSAL_SHARE = 0.9

# One treebank for each language that has a pinned dev file with version 2's tags, and that XLM-R was trained on.
_BY_LICENCE = {
    "CC BY-SA 3.0": "Irish-IDT",
    "CC BY-SA 4.0": "Czech-CAC Danish-DDT Dutch-Alpino English-EWT Finnish-TDT Lithuanian-HSE Marathi-UFAL "
    "Norwegian-Bokmaal Persian-Seraji Portuguese-Bosque Romanian-RRT Slovak-SNK Swedish-Talbanken",
    "CC BY-NC-SA 2.5": "Latin-Perseus",
    "CC BY-NC-SA 3.0": "Basque-BDT Bulgarian-BTB Estonian-EDT Hungarian-Szeged Italian-ISDT Tamil-TTB Turkish-IMST",
    "CC BY-NC-SA 3.0 US": "French-GSD German-GSD Spanish-GSD",
    "CC BY-NC-SA 4.0": "Hebrew-HTB Latvian-LVTB Russian-GSD Slovenian-SSJ Ukrainian-IU Urdu-UDTB",
    "GPL 3": "Catalan-AnCora Polish-PDB",
}
LICENCES = dict(sorted((name, licence) for licence, names in _BY_LICENCE.items() for name in names.split()))


def language_of(treebank: str) -> str:
    """Return the language in a treebank's name or repository, in lower case."""
    return treebank.removeprefix(_OWNER).partition("-")[0].lower()


def pin_of(treebank: str) -> Pin:
    return next(pin for pin in catalogue("ud") if pin.repository == _OWNER + treebank and "-ud-dev" in pin.path)


def sample_file(treebank: str) -> Path:
    """Return a CoNLL-U file with the treebank's sample, which is made once and kept in the cache.

    Sentences are taken in the order of their hashes, which spreads them over the file and is the same everywhere.
    """
    pin = pin_of(treebank)
    path = cache_folder() / "ud_sample" / f"{treebank}-{pin.hash[-12:]}-{WORDS}.conllu"
    if not path.exists():
        sentences = [block for block in pin.fetch().read_text(encoding="utf-8").split("\n\n") if block.strip()]
        taken, words = [], 0
        for sentence in sorted(sentences, key=lambda block: hashlib.sha256(block.encode()).digest()):
            if words >= WORDS:
                break
            taken.append(f"{sentence}\n\n")
            words += sum(line.partition("\t")[0].isdecimal() for line in sentence.split("\n"))
        with replacing(path) as scratch:
            scratch.write_bytes("".join(taken).encode())
    return path


def has_universal_tags(examples: Iterable[Example]) -> bool:
    """Return whether nearly all the words have one of UD's 17 part-of-speech tags."""
    known = [tag in UNIVERSAL_TAGS for example in examples for tag in example.label]
    return bool(known) and sum(known) >= _LEAST_UNIVERSAL_SHARE * len(known)
