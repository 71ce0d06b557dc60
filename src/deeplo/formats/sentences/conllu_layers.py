"""A sentence's lines in CoNLL-U, as layers with a string for each word. A tree's part is `HEAD:DEPREL`."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from deeplo.core.errors import InputError, quoted
from deeplo.core.examples import nfc
from deeplo.core.labels.layers import LayeredLabel
from deeplo.core.labels.treebank import WordError, heads_of, require_tree
from deeplo.formats.sentences.conllu import COLUMNS, EMPTY, Field, conllu_block, word_rows
from deeplo.formats.sentences.conllu_lines import is_word
from deeplo.formats.sentences.sentence import Sentence

LAYER_COLUMNS = {"lemma": (2,), "upos": (3,), "xpos": (4,), "feats": (5,), "tree": (6, 7)}
_HEAD = COLUMNS.index("head")


def layers_of(sentence: Sentence, path: Path) -> LayeredLabel:
    """Return the layers in which some word has a value. Heads that cannot be part of a tree are refused."""
    rows = [[nfc(cell.strip()) or EMPTY for cell in cells] for cells in word_rows(sentence)]
    for number, (cells, line) in enumerate(zip(rows, sentence.lines, strict=False), 1):
        if cells[0] != str(number):
            message = f"This is word {number} of its sentence, but its id is {cells[0]}. Number the words from 1,"
            raise InputError(f"{message} and their heads to match.", path, line)
        if cells[_HEAD] != EMPTY and not (cells[_HEAD].isdecimal() and len(cells[_HEAD]) < 7):
            raise InputError(
                f"{quoted(cells[_HEAD])} is no head. Write a word's number, or 0 for the root.", path, line
            )
    label = without_blank_layers(
        {name: [":".join(cells[n] for n in columns) for cells in rows] for name, columns in LAYER_COLUMNS.items()}
    )
    try:
        require_tree(heads_of(label.get("tree", ())))
    except WordError as error:
        raise InputError(error.message, path, sentence.lines[error.position]) from None
    return label


def without_blank_layers(layers: Mapping[str, Sequence[str]]) -> LayeredLabel:
    tidy = {name: tuple(EMPTY if part == "_:_" else nfc(part) for part in parts) for name, parts in layers.items()}
    return LayeredLabel({name: parts for name, parts in tidy.items() if set(parts) - {EMPTY}})


def lines_of(sentence: Sentence, sent_id: int | str | None = None) -> list[str]:
    """Return the sentence's own lines, or new ones with only its words if it is not from CoNLL-U."""
    if sentence.conllu is not None:
        return sentence.conllu
    return conllu_block(sentence, [EMPTY] * len(sentence.words), Field("upos"), sent_id).split("\n")[:-2]


def with_layers(lines: Sequence[str], label: Mapping[str, Sequence[str]], only_blanks: bool = False) -> list[str]:
    """Write the label's layers into the lines. With `only_blanks`, every cell that has a value keeps it."""
    rows = [line.split("\t") for line in lines]
    words = [cells for cells, line in zip(rows, lines, strict=True) if is_word(line)]
    for name, parts in label.items():
        columns = LAYER_COLUMNS[name]
        for cells, part in zip(words, parts, strict=True):
            for column, value in zip(columns, [*part.split(":", len(columns) - 1), EMPTY], strict=False):
                if not only_blanks or cells[column].strip() in ("", EMPTY):
                    cells[column] = value
    return ["\t".join(cells) for cells in rows]
