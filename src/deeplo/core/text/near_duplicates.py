"""Finding the texts that differ only in case, punctuation, numbers or a few words, in near-linear time."""

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

import regex

from deeplo.core.system.garbage import no_collection
from deeplo.core.text.edit_index import EditIndex
from deeplo.core.text.tokens import UNSPACED

_SPACED_LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}]--[{UNSPACED}]]"
_WORD = regex.compile(rf"(?V1){_SPACED_LETTER}+|[[{UNSPACED}]--\p{{P}}]\p{{M}}*|\p{{So}}")


def spellings(text: str) -> tuple[str, str]:
    """Return the text as lower-case words, once with its numbers and once without. A single word gives "" twice.

    An emoji is a word, and so is each character of a script without spaces.
    """
    folded = unicodedata.normalize("NFKC", text).casefold()
    words = _WORD.findall(folded.replace("i\u0307", "i").replace("\u0131", "i"))  # Turkish has two kinds of i
    if len(words) < 2:
        return "", ""
    letters = [word for word in words if not word.isdigit()]
    return " ".join(words), " ".join(letters if len(letters) > 1 else words)


class NearDuplicates:
    """The families of a list of distinct texts: the connected components of three relations, each looser than the last.

    1. The same letters and digits, whatever the case, spaces and punctuation.
    2. The same without numbers.
    3. The same but for a few words, as `EditIndex` defines that.

    A text of one word has no near-duplicate. A family that `is_template` rejects is broken up again into those of the
    stricter relation, so that a template does not chain a whole file into one family.
    """

    @no_collection()
    def __init__(self, texts: Sequence[str], is_template: Callable[[list[int]], bool] = lambda members: False) -> None:
        self.family = list(range(len(texts)))  # for each text, the position of the first text of its family
        self.in_templates = 0  # the number of texts in families that were broken up
        self._known: dict[str, int | None] = {text: position for position, text in enumerate(texts)}
        self._with_numbers: dict[str, int] = {}
        self._without_numbers: dict[str, int] = {}
        same_words, distinct = [], {}
        for position, (whole, bare) in enumerate(map(spellings, texts)):
            if not whole:
                continue
            self.family[position] = self._with_numbers.setdefault(whole.replace(" ", ""), position)
            if (first := self._without_numbers.setdefault(bare.replace(" ", ""), position)) == position:
                distinct[bare] = position
            else:
                same_words.append((first, position))
        # In sorted order, texts that start alike are each other's first candidates, wherever they stand in the file.
        in_order = sorted(distinct)
        self._indexed = [distinct[bare] for bare in in_order]
        self._index = EditIndex(map(str.split, in_order))
        similar = [(self._indexed[first], self._indexed[second]) for first, second in self._index.pairs()]
        self._join(same_words, is_template)
        self._join([*same_words, *similar], is_template)

    def families_of(self, texts: Sequence[str]) -> list[int | None]:
        """Return the family of the nearest listed text for each of these, or None. The families do not change."""
        unmatched = {}
        for text in texts:
            if text not in self._known:
                whole, bare = spellings(text)
                found = self._with_numbers.get(whole.replace(" ", ""), self._without_numbers.get(bare.replace(" ", "")))
                self._known[text] = found
                if found is None and bare:
                    unmatched[text] = bare
        asked = list(unmatched)
        for number, nearest in self._index.nearest(map(str.split, unmatched.values())).items():
            self._known[asked[number]] = self._indexed[nearest]
        return [None if (position := self._known[text]) is None else self.family[position] for text in texts]

    def _join(self, links: Iterable[tuple[int, int]], is_template: Callable[[list[int]], bool]) -> None:
        parent = self.family.copy()

        def root(position: int) -> int:
            while parent[position] != position:
                parent[position] = parent[parent[position]]
                position = parent[position]
            return position

        for link in links:
            first, second = sorted(map(root, link))
            parent[second] = first
        others: defaultdict[int, list[int]] = defaultdict(list)
        for position in range(len(parent)):
            if parent[position] != position:
                others[root(position)].append(position)
        self.in_templates = 0
        for first, members in others.items():
            if any(self.family[position] != first for position in members) and is_template([first, *members]):
                self.in_templates += 1 + len(members)
            else:
                for position in members:
                    self.family[position] = first
