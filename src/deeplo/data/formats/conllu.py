"""CoNLL-U (https://universaldependencies.org/format.html)."""

import re
from collections.abc import Iterable, Iterator, Sequence

from deeplo.data.errors import InputError, nearest_choices, quoted
from deeplo.data.formats.delimited import unquoted_lines
from deeplo.data.formats.output import one_line
from deeplo.data.formats.sentence import Sentence, require_sentence_length
from deeplo.data.formats.text_file import TextFile

COLUMNS = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")
EMPTY = "_"
_FORM, _MISC = COLUMNS.index("form"), COLUMNS.index("misc")
_WORD_ID = re.compile(r"[0-9]+")
RANGE_OR_EMPTY_NODE_ID = re.compile(r"[0-9]+[-.][0-9]+")


class Field:
    """Where a label stands: a column, by name or by number from 1, or an attribute such as `misc:NER`."""

    def __init__(self, name: int | str) -> None:
        if isinstance(name, int) and 1 <= name <= len(COLUMNS):
            name = COLUMNS[name - 1]
        column, _, self.attribute = str(name).partition(":")
        column = column.lower()
        if column not in COLUMNS[2:] or (self.attribute and column not in ("feats", "misc")):
            choices = nearest_choices(str(name), [*COLUMNS[2:], "feats:NAME", "misc:NAME"])
            raise InputError(f"dataset.label_column={name} is not a place for labels in CoNLL-U. {choices}")
        self.column = COLUMNS.index(column)
        self.name = f"{column}:{self.attribute}" if self.attribute else column

    def get(self, cells: Sequence[str]) -> str:
        cell = cells[self.column].strip()
        if self.attribute:
            prefix = f"{self.attribute}="
            cell = next((pair.removeprefix(prefix) for pair in cell.split("|") if pair.startswith(prefix)), EMPTY)
        return cell or EMPTY

    def set(self, cells: list[str], value: str) -> None:
        if not self.attribute:
            cells[self.column] = value
            return
        prefix = f"{self.attribute}="
        pairs = [pair for pair in cells[self.column].split("|") if pair not in ("", EMPTY)]
        position = next((index for index, pair in enumerate(pairs) if pair.startswith(prefix)), len(pairs))
        pairs[position : position + 1] = [] if value == EMPTY else [prefix + value]
        cells[self.column] = "|".join(pairs) or EMPTY


def looks_like_conllu(lines: Iterable[str]) -> bool:
    rows = [line.rstrip().split("\t") for line in lines if line.strip() and not line.startswith(("#", '"#'))]
    return bool(rows) and 2 * sum(len(row) == len(COLUMNS) and row[0][:1].isdigit() for row in rows) > len(rows)


def read_conllu(file: TextFile, field: Field | None) -> Iterator[Sentence]:
    """Sentences of syntactic words: multiword ranges and empty nodes are no tokens. A missing tag is `EMPTY`."""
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
        if _WORD_ID.fullmatch(cells[0]):
            sentence.words.append(cells[_FORM])
            sentence.lines.append(number)
            if field is not None:
                sentence.tags.append(field.get(cells))
            require_sentence_length(len(sentence.words), file.path, sentence.lines[0])
    if block:
        sentence.document, sentence.conllu = document, block
        yield sentence


def _cells(line: str, file: TextFile, number: int) -> list[str]:
    cells = [cell.strip(" ") or cell for cell in line.split("\t")]
    if len(cells) < len(COLUMNS) or any(cell.strip() for cell in cells[len(COLUMNS) :]):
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


def conllu_block(sentence: Sentence, tags: Sequence[str], field: Field) -> str:
    """The sentence with its tags in `field`. All else that was read from CoNLL-U is written back as it stood."""
    remaining = iter(tags)
    lines = []
    for line in _new_lines(sentence) if sentence.conllu is None else sentence.conllu:
        cells = line.split("\t")
        if _WORD_ID.fullmatch(cells[0].strip(" ")):
            field.set(cells, next(remaining))
        lines.append("\t".join(cells))
    return "\n".join(lines) + "\n\n" if lines else ""


def _new_lines(sentence: Sentence) -> Iterator[str]:
    if not sentence.words:
        return
    text = one_line(sentence.text or " ".join(sentence.words)).strip(" ")
    yield f"# text = {text}"
    end = 0
    for number, word in enumerate(map(one_line, sentence.words), 1):
        end = text.find(word, end) + len(word)
        cells = [str(number), word] + [EMPTY] * (len(COLUMNS) - 2)
        if text[end : end + 1].strip():
            cells[_MISC] = "SpaceAfter=No"
        yield "\t".join(cells)
