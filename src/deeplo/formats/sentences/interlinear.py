"""Interlinear sheets: each sentence is a row of words, with rows of tags, glosses and the like beneath."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice, zip_longest
from pathlib import Path
from typing import NamedTuple

from deeplo.core.errors import InputError, nearest_choices, nothing_in, quoted
from deeplo.core.read_options import ReadOptions
from deeplo.core.system.windows import shell_words
from deeplo.formats.sentences.sentence import Sentence, miscounted, require_sentence_length
from deeplo.formats.sentences.tiers import (
    FAMILIAR_TIERS,
    POS_TIERS,
    UNTAGGED_TIERS,
    WORD_TIERS,
    Grid,
    Tier,
    find_grid,
    parses_as_interlinear,
)
from deeplo.formats.sentences.token_table import ChooseLabels
from deeplo.formats.tables.row import Column, NoSuchColumnError, Row, is_number, plain, require_one_answer

_SAMPLE_ROWS = 600
_ENOUGH_TAGS = 60


class Place(NamedTuple):
    """Where a sentence stands: the last row that lines up with it, and which of a tier's cells are its words."""

    last_line: int
    positions: list[int]


def find_interlinear(
    rows: Callable[[], Iterator[Row]], path: Path, options: ReadOptions, choose: ChooseLabels | None
) -> "Interlinear | None":
    """Return a reader if the rows are interlinear. `dataset.format=interlinear` or `columns` settles that."""
    given = (options.format or "").partition(":")[0]
    if given == "columns":
        return None
    try:
        sample = list(islice(rows(), _SAMPLE_ROWS))
    except InputError:
        if given == "interlinear":
            raise
        return None  # it is for the reader of tables to say what is wrong
    grid = find_grid(sample)
    blocks = list(grid.blocks(sample))
    if given != "interlinear" and not parses_as_interlinear(grid, blocks, choose):
        return None
    return Interlinear(rows, grid, blocks, path, options, choose)


class Interlinear:
    """Finds the tiers from the first `blocks`, then yields sentences. Without `choose`, labels are not read."""

    def __init__(
        self,
        rows: Callable[[], Iterator[Row]],
        grid: Grid,
        blocks: Sequence[list[Tier]],
        path: Path,
        options: ReadOptions,
        choose: ChooseLabels | None,
    ) -> None:
        self._rows, self.grid, self.path = rows, grid, path
        wide = [found for block in blocks if (found := [tier for tier in block if tier.is_wide])]
        if not wide:
            raise nothing_in(path, "row with several words")
        self._line = wide[0][0].line
        self.names = list({plain(tier.name): tier.name for block in wide for tier in block if tier.name}.values())
        heights = Counter(len(block) for block in wide if len(block) > 1)
        self._height = len(self.names) or max(heights, key=heights.__getitem__, default=1)
        sample = [self._by_number(block) for block in blocks]
        tiers = [
            Column(n, plain(self.names[n]) if self.names else "", [c for own in sample for c in _filled(own.get(n))])
            for n in range(self._height)
        ]
        if not (choose and any(self._has_tags_unlike_its_name(tier, choose) for tier in tiers)):
            self._require_sure_names(options)
        label = self._named(tiers, "label_column", options.label_column) if choose else None
        words = self._named(tiers, "text_column", options.text_column) or _words_among(tiers, label, choose)
        if words is label:
            raise InputError("The words and the labels would be one tier. Change dataset.label_column.", path)
        self._words = words.number
        self._label = None if choose is None else (label or self._labels_among(tiers, words, sample, choose)).number
        require_one_answer(self.names, self._label, options, path)

    def _has_tags_unlike_its_name(self, tier: Column, choose: ChooseLabels) -> bool:
        name = Column(tier.number, "", [self._name(tier.number)])
        return bool(choose([tier], None)) and not choose([name], None)

    def _require_sure_names(self, options: ReadOptions) -> None:
        """Refuse unfamiliar tier names, which may only be a first word that all sentences share, and its tag."""
        given = {plain(key) for key in (options.text_column, options.label_column) if isinstance(key, str)}
        if self.names and not (FAMILIAR_TIERS | given).intersection(map(plain, self.names)):
            message = (
                f"Every sentence starts with {', '.join(map(quoted, self.names))}. If those are the names of tiers, "
                f"say which has the words: {shell_words([f'dataset.text_column={self.names[0]}'])}, say. If they are a "
                "word and its tags, put the names tx and ps before the rows."
            )
            raise InputError(message, self.path, self._line, key="dataset.text_column")

    def __str__(self) -> str:
        labels = "" if self._label is None else f", labels in tier {self._name(self._label)}"
        return f"interlinear, words in tier {self._name(self._words)}{labels}"

    def sentences(self) -> Iterator[Sentence]:
        for tiers in self._blocks():
            words = tiers[self._words]
            require_sentence_length(len(filled := _filled(words)), self.path, words.line)
            if self._label is None:
                yield Sentence(filled, [words.line] * len(filled))
            else:
                yield Sentence(filled, [words.line] * len(filled), self._tags(tiers, self._label))

    def places(self) -> Iterator[Place]:
        """Yield the place of each of `sentences`."""
        for tiers in self._blocks():
            words = tiers[self._words]
            last_line = max(tier.line for tier in tiers.values() if tier is words or not tier.is_free)
            yield Place(last_line, [number for number, cell in enumerate(words.cells) if cell])

    def _blocks(self) -> Iterator[dict[int, Tier]]:
        for block in self.grid.blocks(self._rows()):
            tiers = self._by_number(block)
            if self._words in tiers:
                yield tiers
            elif self._label in tiers or any(tier.is_wide for tier in block):
                message = f"This sentence lacks tier {self._name(self._words)}, its words. Add it, or drop the rows."
                raise InputError(message, self.path, block[0].line)

    def _by_number(self, block: Sequence[Tier]) -> dict[int, Tier]:
        """Number a block's tiers. Without names, only rows with a cell for each word count, as others are optional."""
        if self.names:
            numbers = {plain(name): number for number, name in enumerate(self.names)}
            return {numbers[plain(tier.name)]: tier for tier in block if plain(tier.name) in numbers}
        tiers = [tier for tier in block if not tier.is_free]
        if wide := [tier for tier in tiers if tier.is_wide]:
            return dict(enumerate(tier for tier in tiers if tier.is_wide or _glosses(tier, wide[0])))
        is_heading = len(tiers) == 1 < self._height
        return {} if is_heading else dict(enumerate(tiers[: self._height]))

    def _tags(self, tiers: dict[int, Tier], number: int) -> list[str]:
        words = tiers[self._words]
        if number not in tiers:
            return [""] * len(_filled(words))
        if not self.names and len(tiers) != self._height:
            message = f"This sentence has {len(tiers)} tiers, and the others have {self._height}."
            raise InputError(f"{message} Correct it, or name the tiers in a first column.", self.path, words.line)
        tags = tiers[number]
        if self.grid.is_spaced and len(words.cells) != len(tags.cells):
            message = f"{miscounted(words.cells, tags.cells)} Words are split at spaces. Give each one tag."
            raise InputError(message, self.path, tags.line)
        for column, (word, tag) in enumerate(zip_longest(words.cells, tags.cells), self.grid.start + 1):
            if tag and not word:
                message = f"{quoted(tag)} in column {column} has no word in tier {self._name(self._words)}."
                advice = "Line the rows up, or name the tier that is tagged with dataset.text_column."
                raise InputError(f"{message} {advice}", self.path, tags.line)
        return [tag or "" for word, tag in zip_longest(words.cells, tags.cells) if word]

    def _name(self, number: int) -> str:
        return self.names[number] if self.names else str(number + 1)

    def _named(self, tiers: Sequence[Column], key: str, name: int | str | None) -> Column | None:
        if name is None:
            return None
        if found := [tier for tier in tiers if name == tier.number + 1 or plain(str(name)) == tier.header != ""]:
            return found[0]
        choices = nearest_choices(str(name), (self._name(tier.number) for tier in tiers))
        raise NoSuchColumnError(f"dataset.{key}={name} is no tier of this interlinear sheet. {choices}", self.path)

    def _labels_among(
        self, tiers: Sequence[Column], words: Column, sample: Sequence[dict[int, Tier]], choose: ChooseLabels
    ) -> Column:
        others = [tier for tier in tiers if tier is not words and tier.cells]
        likely = [
            replace(tier, header="pos") if tier.header in POS_TIERS else tier
            for tier in others
            if tier.header not in UNTAGGED_TIERS and not all(map(is_number, tier.cells))
        ]
        candidates = choose(likely, None)
        if not candidates:
            candidates = choose([tier for tier in likely if _lines_up(sample, tier.number, words.number)], words)
            if len(candidates) == 1 and _ENOUGH_TAGS < len(candidates[0].cells) < 4 * len(set(candidates[0].cells)):
                candidates = []  # too varied for tags: glosses, perhaps
        if len(candidates) == 1:
            return candidates[0]
        if not others:
            raise InputError("No row of tags stands beneath the words. Add one.", self.path, self._line)
        choices = "; ".join(
            f"{shell_words([f'dataset.label_column={self._name(tier.number)}'])} for {quoted(' '.join(tier.cells[:5]))}"
            for tier in candidates or others
        )
        message = f"This sheet is interlinear. Say which tier holds the labels: {choices}."
        raise InputError(message, self.path, self._line, key="dataset.label_column")


def _glosses(tier: Tier, words: Tier) -> bool:
    """Whether a row of one cell stands beneath one word and its punctuation."""
    return tier.line > words.line and tier.lines_up_with(words)


def _filled(tier: Tier | None) -> list[str]:
    return [] if tier is None else [cell for cell in tier.cells if cell]


def _words_among(tiers: Sequence[Column], label: Column | None, choose: ChooseLabels | None) -> Column:
    """Return the tier with a familiar name, or else the first that does not hold the tags."""
    named = [tier for name in WORD_TIERS for tier in tiers if tier.header == name]
    untagged = [tier for tier in tiers if tier is not label and not (choose and choose([tier], None))]
    return (named or untagged or tiers)[0]


def _lines_up(sample: Sequence[dict[int, Tier]], tier: int, words: int) -> bool:
    both = [tiers for tiers in sample if tier in tiers and words in tiers]
    return 2 * sum(tiers[tier].lines_up_with(tiers[words]) for tiers in both) > len(both)
