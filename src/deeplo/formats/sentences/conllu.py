"""CoNLL-U (https://universaldependencies.org/format.html), and CoNLL-U Plus with further columns after the ten."""

import functools
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from deeplo.core.errors import InputError, nearest_choices, quoted
from deeplo.formats.output import one_line
from deeplo.formats.sentences.sentence import Contraction, Sentence, require_sentence_length
from deeplo.formats.tables.delimited import unquoted_lines
from deeplo.formats.text_file import TextFile

COLUMNS = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")
EMPTY = "_"
NO_SPACE = "SpaceAfter=No"
RANGE_OR_EMPTY_NODE_ID = re.compile(r"[0-9]+[-.][0-9]+")
_FORM, _FEATS, _MISC = map(COLUMNS.index, ("form", "feats", "misc"))
_WORD_ID = re.compile(r"[0-9]+")
_RANGE = re.compile(r"([0-9]{1,6})-([0-9]{1,6})")
_TEXT = re.compile(r"# ?text ?= ?(.*)")
_MOST_COLUMNS = 100


class Field:
    """Where a label stands: a column, by name or by number from 1, or an attribute such as `misc:NER`.

    `misc:` is the item of that column that has no name, as in `B-PER|SpaceAfter=No`.
    """

    def __init__(self, name: int | str) -> None:
        if isinstance(name, int) and 1 <= name <= len(COLUMNS):
            name = COLUMNS[name - 1]
        column, colon, self.attribute = str(name).partition(":")
        column, self.is_item = column.lower(), bool(colon)
        if isinstance(name, int) and len(COLUMNS) < name <= _MOST_COLUMNS:
            self.column = name - 1
        elif column in (("feats", "misc") if self.is_item else COLUMNS[2:]):
            self.column = COLUMNS.index(column)
        else:
            choices = nearest_choices(str(name), [*COLUMNS[2:], "feats:NAME", "misc:NAME"])
            message = f"dataset.label_column={name} is not a place for labels in CoNLL-U. {choices}"
            raise InputError(message, key="dataset.label_column")
        self.name = f"{column}:{self.attribute}" if self.attribute else column

    def get(self, cells: Sequence[str]) -> str:
        cell = cells[self.column].strip() if self.column < len(cells) else EMPTY
        if self.is_item:
            cell = next(filter(self._is_own, cell.split("|")), EMPTY).removeprefix(f"{self.attribute}=")
        return cell or EMPTY

    def set(self, cells: list[str], value: str) -> None:
        cells += [EMPTY] * (self.column + 1 - len(cells))
        items = [value]
        if self.is_item:
            items = [item for item in cells[self.column].split("|") if item not in ("", EMPTY)]
            position = next((index for index, item in enumerate(items) if self._is_own(item)), len(items))
            own = f"{self.attribute}={value}" if self.attribute else value
            items[position : position + 1] = [] if value in ("", EMPTY) else [own]
        if self.column == _FEATS:
            items = sorted("|".join(items).split("|"), key=str.lower)
        cells[self.column] = "|".join(items) or EMPTY

    def _is_own(self, item: str) -> bool:
        return item.startswith(f"{self.attribute}=") if self.attribute else "=" not in item


def field_named(name: int | str, file: TextFile) -> Field:
    """Return the field of that name in this file, whose `# global.columns` may name further columns."""
    first = next((line for _, line in islice(file.lines(), 1)), "")
    names = first.partition("=")[2].lower().split() if first.startswith("# global.columns") else []
    return Field(names.index(str(name).lower()) + 1 if str(name).lower() in names else name)


def looks_like_conllu(lines: Iterable[str]) -> bool:
    """Whether most lines have a word's id, and at least ten columns of which the seventh can be a head."""
    rows = [line.rstrip().split("\t") for line in lines if line.strip() and not line.startswith(("#", '"#'))]
    fitting = (row for row in rows if len(row) == len(COLUMNS) or (len(row) > len(COLUMNS) and _is_head(row[6])))
    return 2 * sum(row[0][:1].isdigit() for row in fitting) > len(rows)


def _is_head(cell: str) -> bool:
    return cell == EMPTY or cell.isdecimal()


def read_conllu(file: TextFile, field: Field | None) -> Iterator[Sentence]:
    """Yield sentences of syntactic words, without multiword ranges and empty nodes. A missing tag is `EMPTY`."""
    sentence = Sentence()
    block: list[str] = []
    document: int | None = None
    for number, line in unquoted_lines(file):
        is_blank, is_comment = not line.strip(), line.lstrip(" ").startswith("#")
        # A sentence also ends where the next one starts, for files that have lost an empty line.
        if sentence.words and (is_blank or line.startswith(("1\t", "1-", "# sent_id", "# newdoc"))):
            sentence.document, sentence.conllu = document, block
            yield sentence
            sentence, block = Sentence(), []
        if is_blank:
            continue
        block.append(line)
        if is_comment:
            document = number if line[1:].lstrip().startswith("newdoc") else document
            continue
        cells = _cells(line, file, number)
        if span := _RANGE.fullmatch(cells[0]):
            sentence.contractions[len(sentence.words)] = Contraction(cells[_FORM], int(span[2]) - int(span[1]) + 1)
        elif _WORD_ID.fullmatch(cells[0]):
            sentence.words.append(cells[_FORM])
            sentence.lines.append(number)
            if field is not None:
                sentence.tags.append(field.get(cells))
            require_sentence_length(len(sentence.words), file.path, sentence.lines[0])
    if block:
        sentence.document, sentence.conllu = document, block
        yield sentence


def _cells(line: str, file: TextFile, number: int) -> list[str]:
    """Split and check a line. A stray tab shifts the later cells, which shows in the column of heads."""
    cells = [cell.strip(" ") or cell for cell in line.split("\t")]
    has_more = any(cell.strip() for cell in cells[len(COLUMNS) :])
    if len(cells) < len(COLUMNS) or (has_more and not (_is_head(cells[6]) and all(cells[: len(COLUMNS)]))):
        raise InputError(
            f"A CoNLL-U line has 10 columns with tabs between them, and this has {len(cells)}. "
            "Correct it, or set dataset.format=columns if the file is not CoNLL-U.",
            file.path,
            number,
        )
    if not (_WORD_ID.fullmatch(cells[0]) or RANGE_OR_EMPTY_NODE_ID.fullmatch(cells[0])):
        raise InputError(
            f"{quoted(cells[0])} is no CoNLL-U id, such as 1, 1-2 or 2.1. Did a spreadsheet change it? Correct it.",
            file.path,
            number,
        )
    if not cells[_FORM]:
        raise InputError("The word, in column 2, is empty. Fill it in.", file.path, number)
    return cells


def word_rows(sentence: Sentence) -> list[list[str]]:
    """List the cells of each word of a sentence that was read from CoNLL-U."""
    rows = (line.split("\t") for line in sentence.conllu or ())
    return [cells for cells in rows if _WORD_ID.fullmatch(cells[0].strip(" "))]


def written_text(sentence: Sentence) -> str | None:
    """Return the running text that a sentence's words were split from, if its file records it."""
    if sentence.conllu is None:
        return sentence.text
    if comment := next(filter(None, map(_TEXT.fullmatch, sentence.conllu)), None):
        return comment[1].strip()
    rows = [line.split("\t") for line in sentence.conllu if NO_SPACE in line and not line.startswith("#")]
    touching = {int(last) for cells in rows if (last := cells[0].strip().rpartition("-")[2]).isdecimal()}
    tokens = (form + " " * (end not in touching) for form, _, end in sentence.tokens())
    return "".join(tokens).rstrip(" ") if touching else None


def conllu_block(sentence: Sentence, tags: Sequence[str], field: Field, sent_id: int | str | None = None) -> str:
    """Format the sentence with its tags in `field`. All else that was read from CoNLL-U is written back as it stood.

    A sentence from elsewhere gets `sent_id`, which must be unique in its file.
    """
    lines = (
        _new_lines(sentence, tags, field, sent_id)
        if sentence.conllu is None
        else _with_tags(sentence.conllu, tags, field)
    )
    return "\n".join(lines) + "\n\n" if lines else ""


def _with_tags(lines: Sequence[str], tags: Sequence[str], field: Field) -> list[str]:
    remaining, rows = iter(tags), [line.split("\t") for line in lines]
    for cells in rows:
        if _WORD_ID.fullmatch(cells[0].strip(" ")):
            field.set(cells, next(remaining))
    return list(map("\t".join, rows))


def _new_lines(sentence: Sentence, tags: Sequence[str], field: Field, sent_id: int | str | None) -> list[str]:
    if not sentence.words:
        return []
    text = one_line(sentence.text or " ".join(form for form, _, _ in sentence.tokens())).strip(" ")
    lines, offset = [*([] if sent_id is None else [f"# sent_id = {sent_id}"]), f"# text = {text}"], 0
    for written, start, end in sentence.tokens():
        offset = text.find(form := one_line(written), offset) + len(form)
        misc = NO_SPACE if text[offset : offset + 1].strip() else EMPTY
        if end - start == 1:
            lines.append(f"{end}\t{form}\t{_after_form(field, tags[start], misc)}")
        else:
            lines.append(f"{start + 1}-{end}\t{form}\t{_after_form(field, None, misc)}")
            for at in range(start, end):
                lines.append(f"{at + 1}\t{one_line(sentence.words[at])}\t{_after_form(field, tags[at], EMPTY)}")
    return lines


@functools.lru_cache(maxsize=1024)
def _after_form(field: Field, tag: str | None, misc: str) -> str:
    """Return the cells of a new line that follow its form. A range has no tag."""
    cells = [*[EMPTY] * _MISC, misc]
    if tag is not None:
        field.set(cells, tag)
    return "\t".join(cells[_FORM + 1 :])
