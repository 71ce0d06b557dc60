"""Whether rows are an interlinear sheet, and not a table with a token or a sentence in each."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from statistics import median

from deeplo.data.formats.row import Column, plain
from deeplo.data.formats.tiers import Grid, Tier, has_familiar_names, is_aligned
from deeplo.data.formats.token_headers import WORD_HEADERS
from deeplo.data.formats.token_table import ChooseLabels

_Block = Sequence[Tier]
_WORDS_IN_A_SENTENCE = 4
_BY_CHANCE = 4  # ordered pairs of equal cells
_REPEATS_OF_TAGS = 0.06  # the chance that two cells of a column are equal: for words, about 0.01


def is_interlinear(grid: Grid, blocks: Sequence[_Block], choose: ChooseLabels | None) -> bool:
    blocks = [wide for block in blocks if (wide := [tier for tier in block if tier.is_wide])]
    if not blocks:
        return False
    if 2 * sum(has_familiar_names(tier.name for tier in block) for block in blocks) > len(blocks):
        return True
    first_cells = [tier.cells[0] for block in blocks for tier in block]
    if (choose is None and grid.is_spaced) or 4 * sum(map(str.isdecimal, first_cells)) > 3 * len(first_cells):
        return False
    stacks = [block for block in blocks if len(block) > 1]
    widths = [min(len(tier.cells) for tier in block) for block in stacks]  # a header may be wider than its table
    if 5 * len(stacks) < len(blocks):
        return choose is None and _are_bare_sentences([block[0] for block in blocks])
    if 2 * sum(map(is_aligned, stacks)) <= len(stacks) or max(len(block[0].cells) for block in stacks) < 3:
        return False
    has_one_height = 2 * max(Counter(map(len, stacks)).values()) > len(stacks)
    if not has_one_height or (choose is not None and choose(_down(blocks), None)):
        return False
    if choose is not None and choose(_along(blocks), None):
        return True
    if grid.name_column is not None and len(set(widths)) > 2 and median(widths) >= _WORDS_IN_A_SENTENCE:
        return True
    return len(set(widths)) > 1 and _recurs_along_tiers(stacks)


def _are_bare_sentences(rows: Sequence[Tier]) -> bool:
    """Long rows of single words without gaps, whose length keeps changing, under no header, with no column of tags."""
    widths = [len(row.cells) for row in rows]
    cells = [cell for row in rows for cell in row.cells]
    return (
        median(widths) >= _WORDS_IN_A_SENTENCE
        and 2 * sum(above != below for above, below in pairwise(widths)) >= len(rows)
        and 2 * max(Counter(widths).values()) <= len(rows) + 1
        and all(cells)
        and not any(map(_is_repetitive, _down([rows])[1:]))
        and 20 * sum(" " in cell for cell in cells) <= len(cells)
        and not set(map(plain, rows[0].cells)).intersection(WORD_HEADERS)
    )


def _is_repetitive(column: Column) -> bool:
    pairs = sum(n * (n - 1) for n in Counter(column.cells).values())
    return pairs > max(_BY_CHANCE, _REPEATS_OF_TAGS * len(column.cells) * (len(column.cells) - 1))


def _along(blocks: Sequence[_Block]) -> list[Column]:
    tiers = range(1, max(map(len, blocks)))
    return [
        Column(n, "", [cell for block in blocks if n < len(block) for cell in block[n].cells if cell]) for n in tiers
    ]


def _down(blocks: Sequence[_Block]) -> list[Column]:
    rows = [tier.cells for block in blocks for tier in block]
    return [Column(n, "", [cells[n] for cells in rows]) for n in range(min(map(len, rows)))]


def _recurs_along_tiers(blocks: Sequence[_Block]) -> bool:
    """Whether cells of two sentences are equal far more often in one tier, as tags are here, than in one column.

    Cells in the same tier and column count for neither: so are the numbers and first words of a table of tokens.
    """
    cells = [
        {"sentence": sentence, "tier": number, "column": column, "text": text}
        for sentence, block in enumerate(blocks)
        for number, tier in enumerate(block)
        for column, text in enumerate(tier.cells)
        if text and not text.isdecimal()
    ]

    def pairs(*same: str) -> int:
        return sum(n * (n - 1) for n in Counter(tuple(cell[key] for key in same) for cell in cells).values())

    def in_tier(*same: str) -> int:
        return pairs("tier", *same) - pairs("tier", "sentence", *same) - pairs("tier", "column", *same)

    def in_column(*same: str) -> int:
        return pairs("column", *same) - pairs("column", "sentence", *same) - pairs("column", "tier", *same)

    return in_tier("text") >= _BY_CHANCE and in_tier("text") * in_column() > 2 * in_column("text") * in_tier()
