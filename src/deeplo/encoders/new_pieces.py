"""Subword pieces for a script that an encoder lacks."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import tokenizers

_LEAST_COUNT = 2


def pieces_for_unknown_letters(tokenizer: Any, texts: Sequence[str], most: int) -> list[str]:
    """Return up to `most` pieces, each with a letter that a transformers tokenizer reads as its unknown piece.

    Those letters come first, the commonest of them first. Longer pieces follow, from byte-pair encoding of the words
    that have such letters (Wang et al. 2020).
    """
    normalizer = tokenizer.backend_tokenizer.normalizer
    words = Counter(word for text in texts for word in (normalizer.normalize_str(text) if normalizer else text).split())
    letters = Counter[str]()
    for word, count in words.items():
        letters.update(dict.fromkeys(word, count))
    unknown = [
        letter
        for letter, count in letters.most_common()
        if count >= _LEAST_COUNT and tokenizer.unk_token_id in tokenizer.encode(letter, add_special_tokens=False)
    ]
    if not unknown or len(unknown) >= most:
        return unknown[:most]
    lacking = set(unknown)
    learnt = tokenizers.Tokenizer(tokenizers.models.BPE())
    trainer = tokenizers.trainers.BpeTrainer(vocab_size=most, min_frequency=_LEAST_COUNT, show_progress=False)
    learnt.train_from_iterator((word for word in words.elements() if not lacking.isdisjoint(word)), trainer)
    ranks = learnt.get_vocab()
    merged = sorted(ranks, key=ranks.__getitem__)
    return [*unknown, *(piece for piece in merged if len(piece) > 1 and not lacking.isdisjoint(piece))][:most]
