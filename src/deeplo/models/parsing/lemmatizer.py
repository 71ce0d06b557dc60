"""Lemmas: looked up for known words, and otherwise chosen among edits of the word's ends, one of which is to copy."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import chain
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse
from scipy.special import softmax

from deeplo.core.labels.treebank import BLANK, features_in
from deeplo.core.limits import WORD_CHARACTERS
from deeplo.core.system.files import read_json, write_json
from deeplo.models.parsing.sentences import Choices, Sentence, ranked
from deeplo.models.tagging.crf.features import shape
from deeplo.models.transduction.conditional_logit import fit_conditional_logit

_PENALTY = 1.0
_PRIOR = {"copy": 2.0, "known lemma": 2.0, "unseen edit": -1.0}
_SHORTEST_STEM = 2
_LONGEST_ENDING = 10
_USUAL_ENDINGS = 2
_MOST_CHOICES = 4
_MOST_TRAINING_WORDS = 8000

Entry = tuple[str, str, str, str]
"""A word, its tag, its features and its lemma."""


class Edit(NamedTuple):
    """Replaces the start and the end of a word, as in (ge, "", t, en) for gesagt and sagen."""

    start: str = ""
    new_start: str = ""
    end: str = ""
    new_end: str = ""

    @classmethod
    def between(cls, word: str, lemma: str) -> "Edit":
        first, other, size = SequenceMatcher(None, word, lemma, autojunk=False).find_longest_match()
        if size < min(_SHORTEST_STEM, len(word)):
            return cls("", "", word, lemma)
        return cls(word[:first], lemma[:other], word[first + size :], lemma[other + size :])


class Lemmatizer:
    """Ranks candidates by a conditional logit, as Lemming does (Müller et al. 2015).

    In training, what a word itself adds to the counts is left out, so the weights suit words that were never seen.
    `raw_words` are from unlabelled text, in which a true lemma tends to occur as a word.
    """

    def __init__(self, entries: Sequence[Entry], raw_words: Iterable[str], weights: dict[str, float]) -> None:
        self.entries, self.raw_words, self.weights = entries, set(raw_words), weights
        self._lexicon: defaultdict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
        self._keeps_case: Counter[tuple[str, str]] = Counter()
        for word, tag, bundle, lemma in entries:
            for key in ((word, tag, bundle), (word, tag), (word.lower(), tag)):
                self._lexicon[key][lemma] += 1
            self._keeps_case[tag, shape(word)] += 1 if lemma != lemma.lower() else -1
        self._forms: defaultdict[object, set[str]] = defaultdict(set)  # the words that show each edit, ending or lemma
        self._edits: defaultdict[str, set[Edit]] = defaultdict(set)
        endings: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for word, tag, lemma in sorted({(word.lower(), tag, lemma.lower()) for word, tag, _, lemma in entries}):
            self._edits[(edit := Edit.between(word, lemma)).end].add(edit)
            endings[tag][edit.new_end] += bool(edit.end)
            for shown in (edit, (edit, tag), ("end", edit.end), lemma, (lemma, tag)):
                self._forms[shown].add(word)
        self._endings = {tag: [end for end, n in own.most_common(_USUAL_ENDINGS) if n] for tag, own in endings.items()}

    @classmethod
    def fit(cls, sentences: Sequence[Sentence], raw_words: Iterable[str]) -> Self:
        entries = [entry for entry in _entries(sentences) if entry[3] != BLANK and len(entry[0]) <= WORD_CHARACTERS]
        unfitted, names = cls(entries, raw_words, {}), {name: n for n, name in enumerate(_PRIOR)}
        distinct = {(word.lower(), tag): (bundle, lemma.lower()) for word, tag, bundle, lemma in entries}
        rows, sizes, chosen = [], [], []
        for (word, tag), (bundle, lemma) in list(distinct.items())[:_MOST_TRAINING_WORDS]:
            if lemma in (candidates := unfitted._candidates(word, tag, bundle)):
                rows += [[names.setdefault(name, len(names)) for name in own] for own in candidates.values()]
                sizes.append(len(candidates))
                chosen.append(list(candidates).index(lemma))
        columns, ends = np.fromiter(chain.from_iterable(rows), np.int32), np.cumsum([0, *map(len, rows)])
        features = sparse.csr_array((np.ones(len(columns)), columns, ends), (len(rows), len(names)))
        prior = np.array([_PRIOR.get(name, 0.0) for name in names])
        weights = fit_conditional_logit(features, sizes, chosen, prior, _PENALTY, iterations=40).round(2)
        return cls(entries, unfitted.raw_words, {name: float(weights[n]) for name, n in names.items() if weights[n]})

    def choices(self, sentences: Sequence[Sentence]) -> list[Choices]:
        words = [entry[:3] for entry in _entries(sentences)]
        found = {word: self._choices(*word) for word in set(words)}
        return [found[word] for word in words]

    def _choices(self, word: str, tag: str, bundle: str) -> Choices:
        for key in ((word, tag, bundle), (word, tag), (word.lower(), tag)):
            if seen := self._lexicon.get(key):
                return {lemma: count / seen.total() for lemma, count in seen.most_common(_MOST_CHOICES)}
        if len(word) > WORD_CHARACTERS or not any(map(str.isalpha, word)):
            return {word: 1.0}
        candidates = self._candidates(word.lower(), tag, bundle)
        scores = {lemma: sum(self.weights.get(name, 0) for name in names) for lemma, names in candidates.items()}
        best = sorted(scores, key=lambda lemma: -scores[lemma])[:_MOST_CHOICES]
        keeps_case = self._keeps_case[tag, shape(word)] + (tag == "PROPN" or word[1:] != word[1:].lower()) > 0
        cased = [_in_case_of(word, lemma) if keeps_case else lemma for lemma in best]
        return ranked(cased, softmax([scores[lemma] for lemma in best]))

    def _candidates(self, word: str, tag: str, bundle: str) -> dict[str, list[str]]:
        """Return the features of each lemma that some edit makes of the word."""
        found: dict[str, list[str]] = {}
        for size in range(min(len(word), _LONGEST_ENDING) + 1):
            stem, end = word[: len(word) - size], word[len(word) - size :]
            edits = [edit for edit in sorted(self._edits.get(end, ())) if self._others(edit, word)]
            if len(stem) >= _SHORTEST_STEM or not size:
                edits += [Edit("", "", end, new) for new in ("", *self._endings.get(tag, ()))]
            for edit in (edit for edit in edits if stem.startswith(edit.start)):
                lemma = edit.new_start + stem[len(edit.start) :] + edit.new_end
                if lemma.strip() == lemma != "" and lemma not in found:
                    found[lemma] = self._features(word, tag, bundle, stem, edit, lemma)
        return found | {word: found.get(word) or ["copy"]}

    def _features(self, word: str, tag: str, bundle: str, stem: str, edit: Edit, lemma: str) -> list[str]:
        name = "copy" if lemma == word else ">".join(edit) if self._others(edit, word) else "unseen edit"
        names = [name, f"{name} {tag}", f"{name} after {stem[-1:]}", f"{name} after {stem[-2:]} {tag}"]
        names += [f"{name} {feature}" for feature in features_in(bundle)]
        names += [f"stem {min(len(stem), 7)}", f"cut {len(edit.end)} {tag}", f"cut from {edit.end[:2]}"]
        names += [f"add {edit.new_end} {tag}", f"ends {lemma[-1:]} {tag}", f"ends {lemma[-2:]} {tag}"]
        names += [f"ends {lemma[-3:]}", f"seen {self._others((edit, tag), word).bit_length()} {lemma == word}"]
        splits = ((edit.end[:n], edit.end[n:]) for n in range(1, len(edit.end)))
        facts = {
            "known lemma": self._others(lemma, word),
            "known lemma of this tag": self._others((lemma, tag), word),
            "a word": lemma != word and lemma in self.raw_words,
            "known ending": edit.end and self._others(("end", edit.end), word),
            "two known endings": any(all(self._others(("end", end), word) for end in pair) for pair in splits),
        }
        return names + [fact for fact, holds in facts.items() if holds]

    def _others(self, key: object, word: str) -> int:
        forms = self._forms.get(key, ())
        return len(forms) - (word in forms)

    def save(self, folder: Path) -> None:
        folder.mkdir()
        write_json(folder / "lemmatizer.json", [self.entries, sorted(self.raw_words), self.weights])

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(*read_json(folder / "lemmatizer.json"))


def _entries(sentences: Sequence[Sentence]) -> Iterator[Entry]:
    for each in sentences:
        yield from zip(each.words, each.layer("tag"), each.layer("feats"), each.layer("lemma"), strict=True)


def _in_case_of(word: str, lemma: str) -> str:
    """Give back their capitals to the letters that the lemma shares with the word."""
    return "".join(word[n] if word[n : n + 1].lower() == letter else letter for n, letter in enumerate(lemma))
