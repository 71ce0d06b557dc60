"""The text that vectors may learn from: training inputs, the pool and noisy data, but never scored examples."""

import functools
from collections import Counter
from collections.abc import Iterable, Sequence

from deeplo.core.errors import Notice
from deeplo.core.examples import Text
from deeplo.core.learner import Context, Data
from deeplo.core.needs import NOISY
from deeplo.formats.sentences.running_text import split_words


@functools.lru_cache(maxsize=1 << 14)  # a fit reads its texts several times, and so does each fold
def tokens_of(text: Text) -> tuple[str, ...]:
    return tuple(split_words(text, "punctuation") if isinstance(text, str) else text)


def inputs_of(data: Data) -> list[Text]:
    examples = [*(example for target in data.targets.values() for example in target.train), *data.pool]
    groups = {example.group for example in examples}
    examples += [example for example in data.resources.get(NOISY, ()) if example.group not in groups]
    return [example.input for example in examples]


def distinct_texts(data: Data) -> list[tuple[str, ...]]:
    """Return the distinct texts, lower-cased and sorted, so that it does not matter which of them are labelled."""
    return sorted({tuple(word.lower() for word in tokens_of(text)) for text in set(inputs_of(data))} - {()})


def pieces_of(texts: Iterable[Sequence[str]], longest: int) -> list[tuple[str, ...]]:
    return [tuple(text[start : start + longest]) for text in texts for start in range(0, len(text), longest)]


def commonest_first(texts: Iterable[Sequence[str]]) -> Counter[str]:
    counts = Counter(word for text in texts for word in text)
    return Counter(dict(sorted(counts.items(), key=lambda item: (-item[1], item[0]))))


def word_counts(data: Data) -> Counter[str]:
    """Count the words of the distinct texts, keeping their case."""
    return commonest_first(map(tokens_of, set(inputs_of(data))))


def warn_without_pool(source: str, data: Data, context: Context) -> None:
    if not data.pool and not data.resources.get(NOISY):
        message = f"There is no unlabelled text, so {source} learns from the training inputs alone."
        context.emit(Notice(f"{message} For better vectors, give dataset.unlabelled."))
