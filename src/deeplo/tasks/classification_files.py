"""The formats that texts and their labels are read from."""

from dataclasses import replace
from itertools import islice
from pathlib import Path

from deeplo.data.errors import InputError, Notice, nearest_choices, nothing_in, quoted
from deeplo.data.examples import Example, in_named_group
from deeplo.data.feedback import with_feedback
from deeplo.data.formats.header import Headers
from deeplo.data.formats.json_lines import Nested, looks_like_json
from deeplo.data.formats.layout import Layout, Pair, find_layout, line_layout
from deeplo.data.formats.options import ReadOptions
from deeplo.data.formats.row import Row, plain, says_total
from deeplo.data.formats.spreadsheet import is_spreadsheet
from deeplo.data.formats.tables import TABLE_EXTENSIONS, read_table
from deeplo.data.formats.text_file import TextFile

HEADERS = Headers(
    inputs=(
        *("text", "texts", "input", "sentence", "review", "reviewtext", "message", "tweet", "comment", "content"),
        *("comments", "feedback", "body", "document", "utterance", "question", "query", "description"),
        *("answer", "response", "texte", "texto", "testo", "tekst"),
    ),
    labels=(
        *("label", "labels", "class", "category", "sentiment", "intent", "target", "topic", "tag", "gold"),
        *("polarity", "emotion", "theme", "code", "prediction"),
    ),
    classes=True,
)
_SAMPLE_LINES = 500


def labelled_texts(path: Path, options: ReadOptions, needs_feedback: bool = False) -> tuple[Layout, list[Pair]]:
    """A pair for each row with a text. Its label is empty if it has none."""
    layout = find_layout(read_table(path, options), options, HEADERS, extras=options.feedback_columns)
    require_feedback(layout, options, always=needs_feedback)
    pairs = []
    for row in layout.rows():
        if not row.cells or layout.label is None:
            continue
        text, label = row.cell(layout.input), layout.label_of(row)
        if isinstance(label, Nested):
            raise InputError(f"The label {quoted(label)} is not one value. Give each text one label.", path, row.line)
        layout.require_separators(row)
        if text.strip():
            pairs.append(Pair(row.line, text, label.strip(), layout.extras_of(row), layout.group_of(row)))
        elif label.strip():
            message = f"This row has no text in column {layout.facts['text_column']}. Add it, or drop the row."
            raise InputError(message, path, row.line)
    if not pairs:
        raise nothing_in(path, "example")
    if not any(pair.label for pair in pairs):
        message = f"No row has a label in column {layout.facts['label_column']}. Fill some in, or name another column"
        raise InputError(f"{message} with dataset.label_column.", path, key="dataset.label_column")
    last = pairs[-1]
    if says_total(last.input) and sum(pair.label == last.label for pair in pairs) == 1:
        layout.notices.append(Notice("This row is read as an example. If it is a total, drop it.", path, last.line))
    return layout, pairs


def open_texts(path: Path, options: ReadOptions) -> Layout:
    """Texts without labels: a table, or plain text with one on each line."""
    if options.format == "text" or (options.format is None and is_plain_text(path, options)):
        return line_layout(TextFile(path, options.encoding))
    table = read_table(path, options)
    first = next(table.rows(), Row(0, [])).cells
    if table.format == "csv" and len(first) == 1 and plain(first[0]) in HEADERS.inputs:
        table = read_table(path, replace(options, format="tsv"))  # one column, whatever commas its texts have
    layout = find_layout(table, options, HEADERS, labelled=False, extras=options.feedback_columns)
    if layout.header is None and layout.table.format == "csv":
        for row in layout.rows():
            if 0 < len(row.cells) < layout.width:
                message = "This row has fewer columns than others. If each line is one text, set dataset.format=text."
                raise InputError(message, path, row.line)
        if layout.width > 1 and options.text_column is None:
            message = f"Only column {layout.input + 1} is read. If each line is one text, set dataset.format=text."
            layout.notices.append(Notice(message, path))
    return layout


def placed(example: Example, pair: Pair) -> Example:
    """The example with its row's line, group and feedback."""
    example = in_named_group(replace(example, line=pair.line), pair.group)
    return with_feedback(example, pair.extras) if pair.extras else example


def require_feedback(layout: Layout, options: ReadOptions, always: bool) -> None:
    """Unless `always`, a file may have none of the feedback columns."""
    missing = [name for name in options.feedback_columns if name not in layout.extras]
    if missing and layout.width and (always or layout.extras):
        if layout.header is None:
            advice = "It needs a header row that names the text and that column."
        else:
            advice = nearest_choices(missing[0], filter(None, layout.header.cells))
        message = f"dataset.feedback names {missing[0]}, which is no column here. {advice} Its cells may be empty."
        raise InputError(message, layout.table.path)


def is_plain_text(path: Path, options: ReadOptions) -> bool:
    if is_spreadsheet(path) or path.suffix.lower() in TABLE_EXTENSIONS:
        return False
    file = TextFile(path, options.encoding)
    lines = [line.strip() for _, line in islice(file.lines(), _SAMPLE_LINES) if line.strip()]
    return not looks_like_json(file) and 10 * sum("\t" in line for line in lines) <= 9 * len(lines)
