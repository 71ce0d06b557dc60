"""The formats that texts and their labels are read from."""

from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

from deeplo.core.errors import InputError, NoLabelsError, nearest_choices, nothing_in, quoted
from deeplo.core.examples import Corpus, Example, in_named_group
from deeplo.core.read_options import ReadOptions
from deeplo.core.task import Task
from deeplo.formats.annotation_tools.classes import accepted_labels, fasttext_table, flattened_tasks, labels_in
from deeplo.formats.annotation_tools.records import several
from deeplo.formats.tables.header import Headers, find_header
from deeplo.formats.tables.json_lines import Nested, looks_like_json
from deeplo.formats.tables.layout import Layout, Pair, find_layout, line_layout
from deeplo.formats.tables.row import Row, plain
from deeplo.formats.tables.spreadsheet import is_spreadsheet
from deeplo.formats.tables.table import TABLE_EXTENSIONS, Table, read_table
from deeplo.formats.text_file import TextFile
from deeplo.resources.feedback import with_feedback
from deeplo.tasks.labels import several_labels

HEADERS = Headers(
    inputs=(
        *("text", "texts", "input", "sentence", "review", "reviewtext", "message", "tweet", "comment", "content"),
        *("comments", "feedback", "body", "document", "utterance", "question", "query", "description"),
        *("answer", "response", "texte", "texto", "testo", "tekst", "satz", "antwort", "kommentar", "frase"),
        *("phrase", "réponse", "respuesta", "commentaire", "comentario", "текст", "文本", "data"),
    ),
    labels=(
        *("label", "labels", "class", "category", "sentiment", "intent", "target", "topic", "tag", "gold"),
        *("polarity", "emotion", "theme", "code", "cats", "kategorie", "klasse", "catégorie", "classe", "étiquette"),
        *("categoría", "categoria", "clase", "etiqueta", "метка", "класс", "标签", "prediction"),
    ),
    classes=True,
    vague=("question", "description", "document", "data", "code"),
)
_SAMPLE_LINES = 500


def labelled_texts(path: Path, options: ReadOptions, needs_feedback: bool = False) -> tuple[Layout, list[Pair]]:
    """Read a pair from each row that has a text. A missing label is empty."""
    table, options = class_table(path, options)
    layout = find_layout(table, options, HEADERS, extras=options.feedback_columns)
    require_feedback(layout, options, always=needs_feedback)
    pairs = []
    for row in layout.rows():
        if not row.cells or layout.label is None:
            continue
        text, (label, *more) = row.cell(layout.input), labels_in(layout.label_of(row)) or [""]
        if isinstance(label, Nested) or isinstance(text, Nested):
            message = f"{quoted(label if isinstance(label, Nested) else text)} is a list or an object."
            raise InputError(f"{message} Give each text as a string, with one label.", path, row.line)
        if more:
            raise several_labels([label, *more], path, row.line)
        layout.require_separators(row)
        if text.strip():
            pairs.append(Pair(row.line, text, label.strip(), layout.extras_of(row), layout.group_of(row)))
        elif label.strip():
            message = f"This row has no text in column {layout.facts['text_column']}. Add it, or drop the row."
            raise InputError(message, path, row.line)
    if not pairs:
        raise nothing_in(path, "example")
    if not any(pair.label for pair in pairs):
        raise no_labels_yet(layout)
    return layout, pairs


def no_labels_yet(layout: Layout) -> NoLabelsError:
    message = f"No row has a label in column {layout.facts['label_column']}. Fill some in, or name another column"
    return NoLabelsError(f"{message} with dataset.label_column.", layout.table.path, key="dataset.label_column")


def class_table(path: Path, options: ReadOptions) -> tuple[Table, ReadOptions]:
    """Open a labelled file as a table. The options that come back name the column of Label Studio's choices."""
    table, tags = _class_table(path, options, labelled=True)
    if tags and options.label_column is None:
        if len(tags) > 1:
            raise several(tags, "labels", "dataset.label_column", path)
        options = replace(options, label_column=tags[0])
    return accepted_labels(table), options


def unlabelled_texts(task: Task, path: Path, options: ReadOptions, name: str) -> Corpus:
    layout = open_texts(path, options)
    require_feedback(layout, options, always=True)
    examples = tuple(
        placed(task.example(f"{name}:{number}", pair.input), pair)
        for number, pair in enumerate((pair for pair in layout.pairs() if pair.input), 1)
    )
    if not examples:
        raise nothing_in(path, "text")
    return Corpus(examples, layout.facts, tuple(layout.notices))


def _class_table(path: Path, options: ReadOptions, labelled: bool) -> tuple[Table, list[str]]:
    """Open the file as a table, and name the columns that hold Label Studio's choices, if there are any."""
    if options.format in ("doccano", "label_studio", "prodigy"):
        options = replace(options, format=None)
    fits = partial(HEADERS.has_table, options=options, labelled=labelled)
    return flattened_tasks(fasttext_table(path, options) or read_table(path, options, fits))


def open_texts(path: Path, options: ReadOptions) -> Layout:
    """Open texts without labels, from a table or from plain text with one on each line."""
    is_plain = options.format is None and is_plain_text(path, options) and not fasttext_table(path, options)
    if options.format == "text" or is_plain:
        return line_layout(TextFile(path, options.encoding))
    table, _ = _class_table(path, options, labelled=False)
    first = next(table.rows(), Row(0, [])).cells
    if table.format == "csv" and len(first) == 1 and plain(first[0]) in HEADERS.inputs:
        table = read_table(path, replace(options, format="tsv"))  # one column, whatever commas its texts have
    if table.format == "csv" and (options.text_column, options.delimiter) == (None, None):
        _require_columns(table, options)
    return find_layout(table, options, HEADERS, labelled=False, extras=options.feedback_columns)


def _require_columns(table: Table, options: ReadOptions) -> None:
    """Refuse a file without a header that may be prose: its commas vary in number, or each has a space after it."""
    rows = list(islice((row for row in table.rows() if row.cells), _SAMPLE_LINES))
    if find_header(rows, options, HEADERS, False, options.feedback_columns, table.path) is not None:
        return
    if len({len(row.cells) for row in rows}) > 1 or all(cell[:1] == " " for row in rows for cell in row.cells[1:]):
        message = "This could be a table or plain text. If each line is one text, set dataset.format=text."
        advice = "Otherwise name the column with dataset.text_column."
        raise InputError(f"{message} {advice}", table.path, key="dataset.format")


def placed(example: Example, pair: Pair) -> Example:
    """Give the example its row's line, group and feedback."""
    example = in_named_group(replace(example, line=pair.line), pair.group)
    return with_feedback(example, pair.extras) if pair.extras else example


def require_feedback(layout: Layout, options: ReadOptions, always: bool) -> None:
    """Refuse a file that lacks a feedback column. Unless `always`, it may lack all of them."""
    missing = [name for name in options.feedback_columns if name not in layout.extras]
    if missing and layout.width and (always or layout.extras):
        if layout.header is None:
            advice = "It needs a header row that names the text and that column."
        else:
            advice = nearest_choices(missing[0], filter(None, layout.header.cells))
        message = f"dataset.feedback names {missing[0]}, which is no column here. {advice} Its cells may be empty."
        raise InputError(message, layout.table.path)


def is_plain_text(path: Path, options: ReadOptions) -> bool:
    if is_spreadsheet(path) or options.delimiter or path.suffix.lower() in TABLE_EXTENSIONS:
        return False
    file = TextFile(path, options.encoding)
    lines = [line.strip() for _, line in islice(file.lines(), _SAMPLE_LINES) if line.strip()]
    return not looks_like_json(file) and 10 * sum("\t" in line for line in lines) <= 9 * len(lines)
