"""Opening a labelled file or a pool as a view, for each kind of task that has batches."""

from collections.abc import Container
from dataclasses import replace
from pathlib import Path

from deeplo.core.errors import NoLabelsError
from deeplo.core.read_options import ReadOptions
from deeplo.core.task import Task
from deeplo.formats.batches.batch import key_of
from deeplo.formats.documents import Edit, table_document
from deeplo.formats.documents.conllu_view import ConlluView
from deeplo.formats.documents.table_view import LabelCells, TableView, Unit
from deeplo.formats.documents.treebank_view import TreebankView
from deeplo.formats.documents.view import Extras, FileView
from deeplo.formats.sentences.conllu import EMPTY, Field, conllu_block
from deeplo.formats.sentences.sentence import Sentence
from deeplo.formats.sentences.sentence_table import SentenceTable
from deeplo.formats.sentences.token_table import TokenTable
from deeplo.formats.tables.layout import Layout, find_layout
from deeplo.formats.tables.row import Row, plain
from deeplo.formats.tables.table import TABLE_FORMATS
from deeplo.formats.text_file import TextFile
from deeplo.tasks.classification.reading import HEADERS as CLASS_HEADERS
from deeplo.tasks.classification.reading import labelled_texts, open_texts
from deeplo.tasks.classification.set_cells import ListCells, set_cells
from deeplo.tasks.glossing.task import Glossing
from deeplo.tasks.glossing.writing import InterlinearView
from deeplo.tasks.normalization.running_text import open_passages
from deeplo.tasks.normalization.task import Normalization
from deeplo.tasks.normalization.word_pairs import HEADERS, is_conllu, word_table
from deeplo.tasks.tagging.reading import LabelPlace, SentenceFile, open_sentences
from deeplo.tasks.tagging.rows import document_of
from deeplo.tasks.tagging.task import Tagging
from deeplo.tasks.treebank.task import Treebank


def labelled_view(task: Task, path: Path, options: ReadOptions, file_format: object) -> FileView | None:
    """The view of a file that the task read as `file_format`, or None if labels cannot be written into it."""
    if isinstance(task, Treebank):
        return TreebankView(TextFile(path, options.encoding))
    if isinstance(task, Tagging):
        file = labelled_sentences(task, path, options)
        if file.field is not None:
            return ConlluView(TextFile(path, options.encoding), file.field)
        return _sentence_view(file, list(file.sentences), path)
    if task.kind == "classification":
        return _row_view(labelled_texts(path, options)[0], "text") if file_format in TABLE_FORMATS else None
    if task.kind == "multilabel" and file_format in TABLE_FORMATS:
        cells = set_cells(path, options)
        return _row_view(cells.layout, "text", cells.write)
    if isinstance(task, Glossing):
        return InterlinearView(task.open(path, options, labelled=True))
    if task.kind != "transduction":
        return None
    if is_conllu(path, options):
        return ConlluView(TextFile(path, options.encoding), Field(options.label_column or "lemma"), of_words=True)
    return _row_view(find_layout(word_table(path, options, labelled=True), options, HEADERS), "word")


def view_for_first_labels(
    task: Task, path: Path, options: ReadOptions, file_format: object, scratch: Path
) -> FileView | None:
    """Return the view of a file that has no label yet. A table of texts gets a label column, in a copy in `scratch`.

    It is None if the file has no place for labels, or if it has labels, which the user has chosen to ignore.
    """
    if task.kind in ("classification", "multilabel") and file_format in TABLE_FORMATS:
        layout = open_texts(path, options)
        if layout.header is None:
            return None
        names, document = layout.header.cells, table_document(layout.table)
        wanted = [plain(str(options.label_column))] if options.label_column else CLASS_HEADERS.labels
        column = next((n for name in wanted for n, own in enumerate(names) if plain(own) == name), None)
        if column is None:
            column, copy = document.width(layout.header.line), scratch / path.name
            blanks = [Edit(row.line, {column: ""}) for row in layout.rows() if row.cells]
            document.write(copy, [Edit(layout.header.line, {column: str(options.label_column or "label")}), *blanks])
            layout = open_texts(copy, replace(options, encoding=None))
        if any(row.cell(column) for row in layout.rows()):
            return None
        layout = replace(layout, label=column)
        return _row_view(layout, "text", ListCells.of(layout).write if task.kind == "multilabel" else None)
    try:
        task.read(path, options, "train")
    except NoLabelsError:
        return labelled_view(task, path, options, file_format)
    return None


def labelled_sentences(task: Tagging, path: Path, options: ReadOptions) -> SentenceFile:
    return open_sentences(path, options, LabelPlace(task.find_conllu_field, task.choose_columns, task.has_spans))


def pool_extras(task: Task, path: Path, options: ReadOptions, keys: Container[str]) -> dict[str, Extras]:
    """The rest of the examples with these keys, in a file that is read without labels. Of copies, the first counts."""
    found: dict[str, Extras] = {}
    if isinstance(task, Tagging | Treebank):
        file = open_sentences(path, options, None, task.segmenter)
        sentences = [
            sentence for sentence in file.sentences if sentence.words and key_of(tuple(sentence.words)) in keys
        ]
        view = _sentence_view(file, sentences, path)
        extras = view.extras() if view else {}
        for sentence in sentences:
            new = conllu_block(sentence, [EMPTY] * len(sentence.words), Field("upos")).split("\n")[:-2]
            own = replace(extras.get(sentence.lines[0], Extras()), conllu=sentence.conllu or new)
            found.setdefault(key_of(tuple(sentence.words)), own)
        return found
    if isinstance(task, Glossing):
        texts = task.open(path, options, labelled=False)
        extras = InterlinearView(texts).extras()
        return {key: extras[each.line] for each in reversed(texts.records) if (key := key_of(each.words)) in keys}
    if task.kind not in ("classification", "multilabel", "transduction"):
        return found
    layout = (
        open_passages(path, options, task.marks)[0] if isinstance(task, Normalization) else open_texts(path, options)
    )
    if layout.header is not None:
        extras = _row_view(replace(layout, label=None), "text").extras()
        for pair in (pair for pair in layout.pairs() if key_of(pair.input) in keys):
            found.setdefault(key_of(pair.input), extras[pair.line])
    return found


def _row_view(layout: Layout, unit: Unit, label_cells: LabelCells | None = None) -> TableView:
    lines = {row.line: [row.line] for row in layout.rows() if row.cells}
    columns = layout.input, layout.label
    return TableView(table_document(layout.table), layout.header, columns, lines, unit, label_cells)


def _sentence_view(file: SentenceFile, sentences: list[Sentence], path: Path) -> TableView | None:
    table = file.table
    if not isinstance(table, TokenTable | SentenceTable) or table.word_column is None:
        return None
    unit: Unit = "token" if isinstance(table, TokenTable) else "sentence"
    lines = {each.lines[0]: each.lines if unit == "token" else each.lines[:1] for each in sentences if each.words}
    header = next(
        (Row(row.line, table.header) for row in file.rows() if table.header and row.cells == table.header), None
    )
    return TableView(document_of(file, path), header, (table.word_column, table.label_column), lines, unit)
