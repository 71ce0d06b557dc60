"""Restoring capital letters, for models that work in lower case."""

from collections.abc import Iterable

_CARRIED_OVER = 0.9


def restore_capitals(word: str, label: str) -> str:
    """Give the label of `word.lower()` the capitals of `word`."""
    if label == word.lower():
        return word
    if word.isupper() and sum(map(str.isupper, word)) > 1:
        return label.upper()
    if next(filter(str.isalpha, word), "").istitle():
        first = next((position for position, character in enumerate(label) if character.isalpha()), 0)
        return label[:first] + label[first : first + 1].title() + label[first + 1 :]
    return label


def capitals_carry_over(pairs: Iterable[tuple[str, str]]) -> bool:
    """Return whether labels keep the capitals of their words, which lemmas do not. True if no word has any."""
    kept = [restore_capitals(word, label.lower()) == label for word, label in pairs if word != word.lower()]
    return sum(kept) >= _CARRIED_OVER * len(kept)
