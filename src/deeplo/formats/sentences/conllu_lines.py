"""Joining two versions of a sentence's lines in CoNLL-U, and giving it the comments that the format requires."""

import re
from collections.abc import Sequence
from itertools import count, zip_longest

from deeplo.formats.sentences.conllu import EMPTY, NO_SPACE

SENT_ID = re.compile(r"# ?sent_id ?= ?(.*)")
_COMMENT_NAME = re.compile(r"#\s*([^=]*?)\s*(?:=|$)")


def is_word(line: str) -> bool:
    return line.partition("\t")[0].strip().isdecimal()


def word_count(block: Sequence[str]) -> int:
    return sum(map(is_word, block))


def name_of(line: str) -> str:
    """Return what identifies a line across versions: a comment's name, or the id of a word, range or empty node."""
    found = _COMMENT_NAME.match(line)
    return f"# {found[1]}" if found else line.partition("\t")[0].strip()


def text_of(lines: Sequence[str]) -> str:
    text, covered = "", 0
    for cells in (line.split("\t") for line in lines if line[0] != "#"):
        if "." not in cells[0] and (end := int(cells[0].rpartition("-")[2])) > covered:
            text, covered = text + cells[1] + " " * (NO_SPACE not in cells[9]), end
    return text.rstrip(" ")


def paired(old: Sequence[str], new: Sequence[str]) -> list[int | None]:
    """Return, for each new line, the position of its old version or None. Comments may repeat a name."""
    free: dict[str, list[int]] = {}
    for position, line in enumerate(old):
        free.setdefault(name_of(line), []).append(position)
    return [positions.pop(0) if (positions := free.get(name_of(line))) else None for line in new]


def merged(old: Sequence[str], new: Sequence[str]) -> list[str]:
    """Merge the lines of both, in the old order. A field that the new version leaves empty keeps its old value."""
    lines, pending = [[line] for line in old], list[str]()
    for line, position in zip(new, paired(old, new), strict=True):
        if position is None:
            pending.append(line)
            continue
        fields = zip_longest(old[position].split("\t"), line.split("\t"), fillvalue=EMPTY)
        both = line if line.startswith("#") else "\t".join(was if now == EMPTY else now for was, now in fields)
        lines[position], pending = [*pending, both], []
    return [*(line for group in lines for line in group), *pending]


def named(block: Sequence[str], taken: set[str], default: str) -> list[str]:
    """Give the sentence a unique `sent_id`: its own or `default`, with a number added if that is taken."""
    lines = list(block)
    position = next((n for n, line in enumerate(lines) if SENT_ID.match(line)), None)
    if position is None:
        position = next(n for n, line in enumerate(lines) if not line.startswith(("# new", "# global")))
        lines.insert(position, f"# sent_id = {default}")
    own = lines[position].partition("=")[2].strip()
    if (name := own) in taken:
        name = next(f"{own}-{number}" for number in count(2) if f"{own}-{number}" not in taken)
        lines[position] = f"# sent_id = {name}"
    taken.add(name)
    return lines
