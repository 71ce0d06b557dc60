"""Predictions as files that doccano and Label Studio import, so that people can correct them there."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from math import prod
from pathlib import Path
from typing import NamedTuple

from deeplo.core.errors import InputError, Notice, nearest_choices
from deeplo.core.read_options import ReadOptions
from deeplo.core.segmentation import Token
from deeplo.core.spans import spans_of
from deeplo.core.task import Annotated, Predict, Task
from deeplo.formats.annotation_tools import CharacterSpan, read_annotated, tool_format
from deeplo.formats.annotation_tools.doccano import doccano_record
from deeplo.formats.annotation_tools.label_studio import label_studio_names, label_studio_task
from deeplo.formats.annotation_tools.records import Record, records_of
from deeplo.formats.annotation_tools.settling import outermost
from deeplo.formats.output import json_line, rounded, text_output
from deeplo.formats.sentences.running_text import offsets_of
from deeplo.formats.sentences.sentence import Sentence
from deeplo.formats.sentences.sentence_table import SentenceTable
from deeplo.formats.text_file import TextFile
from deeplo.tasks.classification.reading import open_texts
from deeplo.tasks.tagging.reading import open_sentences
from deeplo.tasks.tagging.task import Tagging
from deeplo.tasks.tagging.tool_sentences import split_text, tokens_of

_KEY = "output_format"
_EXTENSIONS = {"doccano": ".jsonl", "label_studio": ".json"}

Answer = tuple[str | Sequence[CharacterSpan], float]
"""A class or spans, with the probability that all of it is right."""


class Source(NamedTuple):
    """A text to label, the other fields of its row, and its tokens by sentence if the file gives them."""

    text: str
    record: Record
    sentences: Sequence[Sequence[Token]] | None = None


def annotate_for_tool(
    tool: str, task: Task, predict: Predict, source: Path, output: Path | None, options: ReadOptions
) -> Annotated:
    """Label the texts of `source`, and write them for `tool` to import. Empty texts are left out."""
    _require_suitable(tool, task, output)
    sources, notices = _read(task, source, options)
    sources = [item._replace(record=_without_answer(item.record)) for item in sources if item.text.strip()]
    counts = {"examples": len(sources)}
    answers: Iterator[Answer]
    if isinstance(task, Tagging):
        split = [item.sentences or split_text(item.text, options, task.segmenter) for item in sources]
        answers = _spans(task, predict, split)
        counts = {"examples": sum(map(len, split)), "tokens": sum(len(_words(s)) for s in chain.from_iterable(split))}
    else:
        predictions = task.labelled_by(predict, (task.example("", item.text) for item in sources))
        answers = ((str(prediction.label), prediction.confidence) for prediction in predictions)
    names = label_studio_names((item.record for item in sources), spans=isinstance(task, Tagging))
    with text_output(output) as stream:
        stream.write("[\n" if tool == "label_studio" else "")
        for number, ((text, record, _), (answer, confidence)) in enumerate(zip(sources, answers, strict=True)):
            if tool == "doccano":
                stream.write(json_line(doccano_record(text, answer, record)))
            else:
                line = json_line(label_studio_task(text, answer, rounded(confidence), record, names))
                stream.write(f",{line}" if number else line)
        stream.write("]\n" if tool == "label_studio" else "")
    return Annotated(counts, notices)


def _require_suitable(tool: str, task: Task, output: Path | None) -> None:
    if tool not in _EXTENSIONS:
        raise InputError(f"{_KEY}={tool} is not known. {nearest_choices(tool, _EXTENSIONS)}", key=_KEY)
    if task.name != "classification" and (not isinstance(task, Tagging) or task.has_focus):
        raise InputError(f"{_KEY} is for classes, entities and tags. Leave it out for task={task.name}.", key=_KEY)
    if output is not None and output.suffix.lower() != _EXTENSIONS[tool]:
        raise InputError(f"{_KEY}={tool} writes {_EXTENSIONS[tool]}. End the name so.", output, key="output")


def _without_answer(record: Record) -> Record:
    """Keep only `meta` of a record from Prodigy, since its other keys describe the old answer."""
    return {"meta": record.get("meta", {})} if {"_view_id", "_input_hash"} & record.keys() else record


def _read(task: Task, path: Path, options: ReadOptions) -> tuple[list[Source], list[Notice]]:
    options = replace(options, label_column=None)
    if tool := tool_format(path, options):
        texts, notices = read_annotated(path, tool, options, labelled=False)
        return [Source(text.text, text.record, tokens_of(text)) for text in texts], notices
    if not isinstance(task, Tagging):
        return _rows(path, options)
    file = open_sentences(path, options, None, task.segmenter)
    if file.facts["format"] == "text":
        return _rows(path, replace(options, format="text"))
    if isinstance(file.table, SentenceTable):
        rows, notices = _rows(path, replace(options, text_column=options.text_column or file.facts["text_column"]))
        if not any(row.text.startswith(('["', "['")) for row in rows):  # which are lists of words
            return rows, notices
    return [_from_words(sentence) for sentence in file.sentences], file.notices


def _rows(path: Path, options: ReadOptions) -> tuple[list[Source], list[Notice]]:
    """Read a table or plain text. A row's other cells are kept under their headers, and JSON keeps its types."""
    layout = open_texts(path, options)
    rows = [row for row in layout.rows() if row.cell(layout.input).strip()]
    header = layout.header.cells if layout.header else []
    records: list[Record] = [{name: row.cell(n) for n, name in enumerate(header) if name} for row in rows]
    key = header[layout.input] if layout.input < len(header) else None
    if layout.table.format == "jsonl":
        objects = (record for _, record in records_of(TextFile(path, options.encoding)))
        typed = [record for record in objects if str(record.get(key or "") or "").strip()]
        records = typed if len(typed) == len(rows) else records
    others = ({name: value for name, value in record.items() if name != key} for record in records)
    return [Source(row.cell(layout.input), other) for row, other in zip(rows, others, strict=True)], layout.notices


def _from_words(sentence: Sentence) -> Source:
    """Place the tokens in the sentence's own text or, if it has none that fits, join them with spaces."""
    written = list(sentence.tokens())
    forms = [form for form, _, _ in written]
    try:
        text = sentence.text or ""
        offsets = offsets_of(forms, text)
    except ValueError:
        text = " ".join(forms)
        offsets = offsets_of(forms, text)
    places = zip(offsets, written, strict=True)
    return Source(text, {}, [[Token(*place, tuple(sentence.words[first:last])) for place, (_, first, last) in places]])


def _words(tokens: Sequence[Token]) -> list[str]:
    return [word for token in tokens for word in token.words]


def _spans(task: Tagging, predict: Predict, texts: Sequence[Sequence[Sequence[Token]]]) -> Iterator[Answer]:
    """Tag each text's sentences. A span that takes in one word of a contraction covers the whole contraction."""
    examples = (task.example("", _words(tokens)) for sentences in texts for tokens in sentences)
    predictions = task.labelled_by(predict, examples)
    for sentences in texts:
        found = list(islice(predictions, len(sentences)))
        spans = []
        for tokens, prediction in zip(sentences, found, strict=True):
            places = [token for token in tokens for _ in token.words]
            tags = task.canonical(prediction.label)
            ranges = spans_of(tags) if task.has_spans else [(tag, at, at + 1) for at, tag in enumerate(tags)]
            spans += [CharacterSpan(places[first].start, places[last - 1].end, label) for label, first, last in ranges]
        yield outermost(spans), prod(prediction.confidence for prediction in found)
