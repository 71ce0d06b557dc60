"""Predicted tags as rows of a table, with whatever else the user's own table held."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import dropwhile, islice, repeat

from deeplo.data.examples import Prediction
from deeplo.data.formats.interlinear import Interlinear
from deeplo.data.formats.output import rounded
from deeplo.data.formats.row import Row
from deeplo.data.formats.sentence import Sentence
from deeplo.data.formats.sentence_table import SentenceTable
from deeplo.data.formats.table_output import Cell
from deeplo.data.formats.token_table import TokenTable
from deeplo.tasks.prediction_rows import kept_cells, with_predictions
from deeplo.tasks.tagging_files import SentenceFile

Tagged = Iterable[tuple[Sentence, Sequence[str], Prediction]]
_Cells = Iterator[Sequence[Cell]]


def is_sheet(file: SentenceFile) -> bool:
    """Whether someone laid this out, unlike a column file, which programs exchange."""
    has_header = isinstance(file.table, TokenTable) and bool(file.table.header) and file.facts["format"] != "jsonl"
    return has_header or isinstance(file.table, Interlinear)


def tagged_rows(file: SentenceFile, tagged: Tagged) -> _Cells:
    """Every row of the output, the header too."""
    if isinstance(file.table, Interlinear):
        return _with_tiers(file, file.table, tagged)
    width = max((len(row.cells) for row in file.rows()), default=0)
    if isinstance(file.table, TokenTable) and (file.table.header or width > 1):
        return _with_columns(file, file.table, tagged, width)
    if isinstance(file.table, SentenceTable) and file.facts["format"] != "jsonl":
        others = [number for number in range(width) if number != file.table.word_column]
        return _token_rows(file, tagged, {number: _name(file.table.header, number) for number in others})
    return _token_rows(file, tagged, {})


def rounded_token_confidences(prediction: Prediction) -> list[float] | None:
    confidences = prediction.token_confidences
    return confidences and [rounded(value) for value in confidences]


def _confidences(prediction: Prediction) -> Sequence[float | None]:
    return rounded_token_confidences(prediction) or list(repeat(None, len(prediction.label)))


def _name(header: list[str], number: int) -> str:
    return Row(0, header).cell(number) or f"column {number + 1}"


def _with_columns(file: SentenceFile, table: TokenTable, tagged: Tagged, width: int) -> _Cells:
    """A table with a word in each row gets two more columns."""
    header = table.header or ["token" if number == table.word_column else "" for number in range(width)]
    names = with_predictions([_name(header, number) for number in range(width)])
    yield names
    rows = file.rows()
    if table.header:
        rows = islice(dropwhile(lambda row: row.cells != table.header, rows), 1, None)
    tokens = (
        token
        for sentence, tags, prediction in tagged
        for token in zip(sentence.lines, tags, _confidences(prediction), strict=True)
    )
    token = next(tokens, None)
    for row in rows:
        added: Sequence[Cell] = (None, None)
        if token is not None and token[0] == row.line:
            added, token = token[1:], next(tokens, None)
        yield names if row.cells == header else [*kept_cells(row, width, table.word_column), *added]


def _token_rows(file: SentenceFile, tagged: Tagged, others: dict[int, str]) -> _Cells:
    """A row for each token. The first of a sentence has the `others` of the row that the sentence was in."""
    yield ["sentence", "token", "prediction", "confidence", *others.values()]
    rows = file.rows()
    for number, (sentence, tags, prediction) in enumerate(tagged, 1):
        kept: list[Cell] = []
        if others and sentence.words:
            cells = kept_cells(next(row for row in rows if row.line == sentence.lines[0]), max(others) + 1, None)
            kept = [cells[column] for column in others]
        for token in zip(sentence.words, tags, _confidences(prediction), strict=True):
            yield [number, *token, *kept]
            kept = [None] * len(others)


def _with_tiers(file: SentenceFile, sheet: Interlinear, tagged: Tagged) -> _Cells:
    """Each sentence of an interlinear sheet gets a row of tags, and one of confidences if rows have names."""
    grid = sheet.grid
    names = with_predictions(sheet.names)[-2:]
    sentences = zip(sheet.places(), tagged, strict=True)
    sentence = next(sentences, None)
    for row in file.rows():
        yield [*kept_cells(row, min(grid.start, len(row.cells)), None), *row.cells[grid.start :]]
        if sentence is None or sentence[0].last_line != row.line:
            continue
        place, (_, tags, prediction) = sentence
        added: list[Sequence[Cell]] = [tags, _confidences(prediction)]
        for name, values in zip(names, added[: 1 if grid.name_column is None or grid.is_spaced else 2], strict=False):
            margin = [name if number == grid.name_column else None for number in range(grid.start)]
            cells = dict(zip(place.positions, values, strict=True))
            yield [*margin, *([" ".join(tags)] if grid.is_spaced else map(cells.get, range(max(cells) + 1)))]
        sentence = next(sentences, None)
