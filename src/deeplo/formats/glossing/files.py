"""Opening an interlinear file of any format, and writing records as a new file."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from deeplo.core.examples import nfc
from deeplo.core.read_options import ReadOptions
from deeplo.formats.glossing import backslash, fields, flextext, typesetting
from deeplo.formats.glossing.record import InterlinearFile, Record, Tiers
from deeplo.formats.glossing.sheets import open_sheet
from deeplo.formats.glossing.xml_file import is_xml
from deeplo.formats.output import json_line, output_extension, text_output
from deeplo.formats.tables.spreadsheet import is_spreadsheet
from deeplo.formats.tables.table import TABLE_EXTENSIONS, TABLE_FORMATS, read_table
from deeplo.formats.tables.table_output import table_output
from deeplo.formats.text_file import TextFile

FORMATS = ("toolbox", "backslash", "flextext", "text", "interlinear", *TABLE_FORMATS)
EXTENSIONS = (*backslash.EXTENSIONS, *flextext.EXTENSIONS, *TABLE_EXTENSIONS, ".tex", ".html")


def open_interlinear(path: Path, options: ReadOptions, tiers: Tiers) -> InterlinearFile:
    given = options.format_among(FORMATS, "interlinear text")
    if is_xml(path) or given == "flextext" or path.suffix.lower() == ".flextext":
        return flextext.FlexText(path, tiers)
    if not is_spreadsheet(path):
        file = TextFile(path, options.encoding)
        if fields.is_backslash_file(file):
            return backslash.BackslashFile(file, tiers)
        if given == "text" or (given is None and path.suffix.lower() not in (*TABLE_EXTENSIONS, ".json")):
            return PlainText(file)
    layout = options if given in TABLE_FORMATS else replace(options, format=None)
    return open_sheet(read_table(path, layout), options, tiers)


class PlainText(InterlinearFile):
    """A sentence on each line, and perhaps its translation after a tab."""

    def __init__(self, file: TextFile) -> None:
        self.path, self.facts, self.notices, self.records = (
            file.path,
            {"format": "text", "encoding": file.encoding},
            [],
            [],
        )
        for number, line in file.lines():
            text, _, translation = nfc(line).strip().partition("\t")
            if words := tuple(text.split()):
                self.records.append(
                    Record(number, words, ("",) * len(words), ("",) * len(words), " ".join(translation.split()))
                )

    def can_keep(self, output: Path | None) -> bool:
        return False

    def write(self, output: Path | None, changed: Mapping[int, Record], added: Sequence[Record] = ()) -> None:
        write_records([*(changed.get(record.line, record) for record in self.records), *added], output)


def write_records(records: Sequence[Record], output: Path | None) -> None:
    """Write the format that the extension names, or else backslash fields. A table has a row for each word."""
    extension = output_extension(output, EXTENSIONS, default=".txt")
    if output is not None and extension in flextext.EXTENSIONS:
        flextext.write_flextext(records, output)
    elif extension in TABLE_EXTENSIONS and extension != ".jsonl":
        with table_output(output, ("sentence", "word", "morphemes", "gloss", "translation")) as write_row:
            for number, record in enumerate(records, 1):
                for position, cells in enumerate(zip(record.words, record.morphemes, record.glosses, strict=True)):
                    write_row([number, *cells, "" if position else record.translation])
    else:
        if extension == ".jsonl":
            names = ("input", "morphemes", "label", "translation")
            pieces = (json_line(dict(zip(names, record[1:5], strict=True))) for record in records)
        elif extension in (".tex", ".html"):
            pieces = (piece for piece in (typesetting.latex if extension == ".tex" else typesetting.page)(records))
        else:
            pieces = ("\n".join([*fields.record_lines(record), "\n"]) for record in records)
        with text_output(output) as stream:
            stream.writelines(pieces)
