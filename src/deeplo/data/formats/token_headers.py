"""The header of a table of tokens or sentences."""

from collections.abc import Sequence

from deeplo.data.formats.options import ReadOptions
from deeplo.data.formats.row import Row, plain

WORD_HEADERS = ("token", "tokens", "word", "words", "form", "wordform", "input", "text")
LABEL_HEADERS = frozenset(
    {"tag", "tags", "label", "labels", "prediction", "pos", "upos", "xpos", "postag", "postags"}
    | {"ner", "entity", "nertag", "nertags"}
)
_TITLE_ROWS = 20
SENTENCE_HEADERS = frozenset({"sentence", "sentenceid", "sent", "sentid", "sentenceno", "sentencenumber"})
_KNOWN_HEADERS = frozenset({*WORD_HEADERS, *LABEL_HEADERS, *SENTENCE_HEADERS})
_WIDE_TITLE_ROWS = 3


def split_header(sample: list[Row], options: ReadOptions) -> tuple[list[str], list[Row]]:
    """The cells of the header, if there is one, and the rows below it. Titles may stand above it."""
    given = {plain(name) for name in (options.text_column, options.label_column) if isinstance(name, str)} - {""}
    may_be_header = True
    for index, row in enumerate(sample[:_TITLE_ROWS]):
        names = set(map(plain, row.cells))
        # `word<TAB>NOUN` is a token, so one familiar name is not enough. The keys of JSON stand on line 0.
        is_familiar = names & {*WORD_HEADERS, "sentence"} and len(names & _KNOWN_HEADERS) > 1
        if is_familiar or row.line == 0 or (may_be_header and names & given):
            return row.cells, sample[index + 1 :]
        may_be_header = may_be_header and len(row.cells) < 2
        if sum(len(above.cells) > 1 for above in sample[: index + 1]) > _WIDE_TITLE_ROWS:
            break
    return [], sample


def unknown_header(sample: Sequence[Row]) -> Row | None:
    """The first full row, if it has a word in lower or title case above a column of tags in capitals."""
    first, *rest = [row for row in sample if len(row.cells) > 1] or [Row(0, [])]
    for number, name in enumerate(first.cells):
        below = [row.cell(number) for row in rest]
        is_tags = 2 * len(set(below)) < len(below) and all(cell.isupper() for cell in below)
        if is_tags and name.isalpha() and not name.isupper() and name.upper() not in below:
            return first
    return None
