"""BLEU, chrF and METEOR as counts for each sentence, which sum over a test set under any weights."""

import functools
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
import regex
from numpy.typing import NDArray

from deeplo.core.text.tokens import JOINER, UNSPACED, tokenized

_SAMPLE_SIZE = 1000
_BLEU_ORDER = 4
_UNSPACED_LETTER = regex.compile(rf"[{UNSPACED}\p{{Tibetan}}\p{{Yi}}\p{{Javanese}}\p{{Balinese}}\p{{Tai_Tham}}]")


class SacreMetric:
    """Splits one of sacrebleu's metrics into counting and scoring, as its own significance tests do."""

    def __init__(self, metric: Any) -> None:
        self._metric = metric
        metric.num_refs = 1
        self.size = len(self.counts(["a"], ["a"])[0])

    def counts(self, translations: Sequence[str], references: Sequence[str]) -> list[list[int]]:
        return self._metric._extract_corpus_statistics(translations, [references]) if translations else []

    def against(self, reference: str, translations: Sequence[str]) -> list[list[int]]:
        """Return the counts for many translations of one sentence, reading its reference only once."""
        known, prepared = self._metric._cache_references([[reference]])[0], self._metric._preprocess_segment
        return [self._metric._compute_segment_statistics(prepared(text), known) for text in translations]

    def score(self, totals: NDArray[np.floating]) -> float:
        return float(self._metric._compute_score_from_stats(totals.tolist()).score)

    @property
    def signature(self) -> str:
        return str(self._metric.get_signature())


def bleu_tokenizer_for(references: Sequence[str]) -> Literal["13a", "zh", "char"]:
    """Choose `zh` for Chinese, `char` where there are too few words for a 4-gram, and otherwise `13a`."""
    sample = references[:: len(references) // _SAMPLE_SIZE + 1]
    text = "".join(sample)
    unspaced = len(_UNSPACED_LETTER.findall(text))
    if unspaced > 0.25 * sum(map(str.isalpha, text)):
        return "zh" if len(regex.findall(r"\p{Han}", text)) > 0.95 * unspaced else "char"
    long_enough = sum(len(tokenized(reference)) >= _BLEU_ORDER for reference in sample)
    return "13a" if long_enough >= 0.1 * len(sample) else "char"


@functools.cache
def bleu(tokenizer: str = "auto") -> SacreMetric:
    """Return BLEU with this tokenizer. Without references to choose by, `auto` is sacrebleu's default."""
    from sacrebleu.metrics import BLEU

    return SacreMetric(BLEU(tokenize=None if tokenizer == "auto" else tokenizer, force=True))


@functools.cache
def chrf() -> SacreMetric:
    from sacrebleu.metrics import CHRF

    return SacreMetric(CHRF())


class Meteor:
    """Computes NLTK's METEOR for one sentence (Lavie and Agarwal 2007). Its stems and synonyms are English.

    Without WordNet only the first two of its three stages can match words, and its `name` says so.
    """

    def __init__(self) -> None:
        from nltk.corpus import wordnet
        from nltk.stem import PorterStemmer

        self.stem = functools.lru_cache(maxsize=1 << 16)(PorterStemmer().stem)
        try:
            wordnet.ensure_loaded()
            self.name, self.synsets = "meteor", wordnet.synsets
        except LookupError:
            self.name, self.synsets = "meteor_exact_stem", lambda word: ()

    def __call__(self, translation: str, reference: str) -> float:
        from nltk.translate.meteor_score import single_meteor_score

        words = ([token.strip(JOINER) for token in tokenized(text)] for text in (reference, translation))
        return float(single_meteor_score(*words, stemmer=self, wordnet=self))


meteor = functools.cache(Meteor)
