"""Saying which of two columns is the input, where only their order tells."""

from itertools import islice

from deeplo.data.errors import Notice, quoted
from deeplo.data.formats.header import Headers
from deeplo.data.formats.layout import Layout
from deeplo.data.formats.options import ReadOptions
from deeplo.data.formats.row import plain
from deeplo.data.system import shell_words

_SAMPLE_ROWS = 100


def guessed_direction(layout: Layout, options: ReadOptions, headers: Headers) -> list[Notice]:
    """A notice if there is a header, and neither it nor the user says which side is which."""
    if layout.header is None or layout.label is None or (options.text_column, options.label_column) != (None, None):
        return []
    first, second = (layout.header.cell(number).strip() for number in (layout.input, layout.label))
    if plain(first) in headers.inputs or plain(second) in headers.labels or not (plain(first) and plain(second)):
        return []
    pairs = [pair for pair in islice(layout.pairs(), _SAMPLE_ROWS) if pair.input and pair.label]
    if not pairs:
        return []
    shown = next((pair for pair in pairs if pair.input.casefold() != pair.label.casefold()), pairs[0])
    keys = [f"dataset.text_column={second}", *[f"dataset.label_column={first}"] * (layout.width > 2)]
    message = (
        f"Going by the columns' order, the model learns {first} → {second}: {quoted(shown.input)} → "
        f"{quoted(shown.label)}. To turn that round, set {shell_words(keys)}."
    )
    return [Notice(message, layout.table.path, layout.header.line or None)]
