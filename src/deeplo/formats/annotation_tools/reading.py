"""Recognises which tool made a file, and reads it."""

from pathlib import Path

from deeplo.core.errors import InputError
from deeplo.core.read_options import ReadOptions
from deeplo.formats.annotation_tools.brat import read_brat
from deeplo.formats.annotation_tools.doccano import read_doccano
from deeplo.formats.annotation_tools.label_studio import is_flat_row, is_task, read_label_studio
from deeplo.formats.annotation_tools.prodigy import SPAN_VIEWS, read_prodigy
from deeplo.formats.annotation_tools.records import Record, files_in, records_of, span_keys
from deeplo.formats.annotation_tools.settling import Reading
from deeplo.formats.annotation_tools.webanno import read_webanno
from deeplo.formats.annotation_tools.webanno_rows import HEADER
from deeplo.formats.tables.json_lines import looks_like_json
from deeplo.formats.text_file import TextFile

TOOL_FORMATS = ("doccano", "label_studio", "prodigy", "brat", "webanno")
_READERS = {"doccano": read_doccano, "label_studio": read_label_studio, "prodigy": read_prodigy, "brat": read_brat}
_SAMPLE_RECORDS = 1000


def tool_format(path: Path, options: ReadOptions) -> str | None:
    """Return the tool that `options.format` names or that the file's structure shows, or None for any other file."""
    given = (options.format or "").partition(":")[0]
    if given in TOOL_FORMATS:
        return given
    if given not in ("", "jsonl", "csv", "tsv"):
        return None
    try:
        if path.is_dir():
            if files_in(path, ".ann"):
                return "brat"
            formats = {_file_format(TextFile(file, options.encoding)) for file in files_in(path, ".tsv")}
            return "webanno" if formats == {"webanno"} else None
        return "brat" if path.suffix.lower() == ".ann" else _file_format(TextFile(path, options.encoding))
    except InputError:
        return None  # the reader of other files says what is wrong


def _file_format(file: TextFile) -> str | None:
    if not looks_like_json(file):
        _, header = next(file.lines(), (0, ""))
        if header.startswith(HEADER):
            return "webanno"
        if not all(name in header for name in ("annotation_id", "annotator")):
            return None
    likely = None
    for number, (_, record) in enumerate(records_of(file)):
        if _has_word_list(record):
            return None
        if sure := _record_format(record):
            return sure
        if "Comments" in record and [] in (record.get("label"), record.get("entities")):
            likely = "doccano"
        # Any number of texts without spans may come first.
        if number >= _SAMPLE_RECORDS and not (is_flat_row(record) or [] in record.values()):
            break
    return likely


def _has_word_list(record: Record) -> bool:
    """Beside a list of words, offsets may count words, and tags may be given as a list too."""
    words = record.get("tokens") or record.get("words")
    return isinstance(words, list) and bool(words) and isinstance(words[0], str) and "Comments" not in record


def _record_format(record: Record) -> str | None:
    keys = span_keys(record)
    if is_task(record) or (keys and is_flat_row(record)):
        return "label_studio"
    if "Comments" not in record and (keys == ["spans"] or record.get("_view_id") in SPAN_VIEWS):
        return "prodigy"
    if keys and isinstance(item := record[keys[0]][0], dict) and "labels" in item:
        return "label_studio"
    return "doccano" if keys else None


def read_annotated(path: Path, format: str, options: ReadOptions, bio: bool = True, labelled: bool = True) -> Reading:
    """Read a tool's texts with their spans, and notices that count what was left out or settled.

    With `labelled=False`, only the texts are read. With `bio=False`, WebAnno gives parts of speech, not entities.
    """
    variant = (options.format or "").partition(":")[2]
    if variant and options.format not in ("doccano:complete", "brat:complete"):
        message = f"dataset.format={options.format} is not known. Only doccano and brat take a suffix, :complete."
        raise InputError(message, path, key="dataset.format")
    if format == "webanno":
        return read_webanno(path, options, bio, labelled)
    return _READERS[format](path, options, labelled)
