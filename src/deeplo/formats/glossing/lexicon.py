"""A lexicon: a LIFT file as FLEx and WeSay export it, a Toolbox dictionary, or a table of forms and glosses."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from deeplo.core.errors import InputError
from deeplo.core.examples import nfc
from deeplo.core.read_options import ReadOptions
from deeplo.core.text import leipzig
from deeplo.formats.glossing.fields import fields_of, is_backslash_file
from deeplo.formats.glossing.record import TIER_NAMES
from deeplo.formats.glossing.xml_file import XmlFile, is_xml, text_in
from deeplo.formats.tables.row import TITLE_ROWS, plain
from deeplo.formats.tables.spreadsheet import is_spreadsheet
from deeplo.formats.tables.table import read_table
from deeplo.formats.text_file import TextFile

KEY = "dataset.lexicon"
_FORM_HEADERS = (
    "form",
    "lexeme",
    "lexemeform",
    "morpheme",
    "morph",
    "lx",
    "headword",
    "stem",
    "lemma",
    "word",
    "entry",
)
_GLOSS_HEADERS = (*TIER_NAMES["glosses"], "meaning", "english", "definition", "translation")

Entry = tuple[str, str]
"""A morpheme's form without boundary symbols, and one of its glosses."""


def read_lexicon(path: Path, encoding: str | None = None, language: str | None = None) -> tuple[Entry, ...]:
    """List the distinct entries. Of a LIFT file, the glosses are those in `language`, or else in the commonest one."""
    if is_xml(path) or path.suffix.lower() == ".lift":
        pairs = _lift(path, language)
    elif not is_spreadsheet(path) and is_backslash_file(file := TextFile(path, encoding)):
        pairs = _toolbox(file)
    else:
        pairs = _table(path, encoding)
    senses = ((form.strip(" -=~*<>"), sense) for form, gloss in pairs for sense in re.split(" *; *", gloss))
    entries = dict.fromkeys((nfc(form), leipzig.one_gloss(nfc(sense))) for form, sense in senses)
    if not (usable := tuple((form, gloss) for form, gloss in entries if form and leipzig.is_known(gloss))):
        raise InputError("No entry of this lexicon has both a form and a gloss.", path, key=KEY)
    return usable


def _lift(path: Path, language: str | None) -> Iterator[Entry]:
    """Allomorphs are an entry's variants. Forms are taken in every writing system."""
    root = XmlFile(path, "lift", "a LIFT file").root
    languages = Counter(root.xpath("//gloss/@lang"))
    language = language if language in languages else max(languages, key=languages.__getitem__, default="")
    for entry in root.xpath("entry[not(@dateDeleted)]"):
        for form in entry.xpath("lexical-unit/form/text | variant/form/text"):
            for gloss in entry.xpath("(sense | sense//subsense)/gloss[@lang=$language]/text", language=language):
                yield text_in(form), text_in(gloss)


def _toolbox(file: TextFile) -> Iterator[Entry]:
    """In the Multi-Dictionary Formatter's markers: \\lx or \\se starts an entry, \\a is an allomorph, \\ge a gloss."""
    entries: list[tuple[list[str], list[str]]] = [([], [])]
    for field in fields_of(file):
        if field.marker in ("lx", "se"):
            entries.append(([], []))
        if field.marker in ("lx", "se", "a", "va", "ge", "gl", "g"):
            entries[-1][field.marker.startswith("g")].append(field.text.strip())
    return ((form, gloss) for forms, glosses in entries for form in forms for gloss in glosses)


def _table(path: Path, encoding: str | None) -> Iterator[Entry]:
    rows = [row for row in read_table(path, ReadOptions(encoding=encoding)).rows() if row.cells]
    for header in rows[:TITLE_ROWS]:
        names = [plain(cell) for cell in header.cells]
        form, gloss = (
            [names.index(name) for name in usual if name in names] for usual in (_FORM_HEADERS, _GLOSS_HEADERS)
        )
        if form and gloss:
            return ((row.cell(form[0]), row.cell(gloss[0])) for row in rows if row.line > header.line)
    if any(row.filled > 2 for row in rows):
        raise InputError("Head this lexicon's columns form and gloss, or keep only those two.", path, rows[0].line, KEY)
    return ((row.cell(0), row.cell(1)) for row in rows)
