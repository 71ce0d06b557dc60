"""Backslash fields, such as `\\ge dog-PL`: reading them from a file, and writing those of a new record."""

import re
from collections.abc import Mapping
from itertools import islice
from typing import NamedTuple

from deeplo.core.text import leipzig
from deeplo.formats.glossing.record import Record
from deeplo.formats.glossing.spaced_lines import Width, in_columns
from deeplo.formats.text_file import TextFile

SHARED_TASK_MARKERS = {"words": "t", "morphemes": "m", "glosses": "g", "translation": "l"}
TOOLBOX_MARKERS = {"words": "tx", "morphemes": "mb", "glosses": "ge", "translation": "ft"}

_FIELD = re.compile(r"\\(\S+)[ \t]?(.*)")


class Field(NamedTuple):
    """A field from `line` to `last_line`. Lines without a marker continue the field above them."""

    marker: str
    text: str
    line: int
    last_line: int


def is_backslash_file(file: TextFile) -> bool:
    start = [line for _, line in islice(file.lines(), 100) if line.strip()]
    return 3 * sum(bool(_FIELD.match(line)) for line in start) > len(start)


def fields_of(file: TextFile) -> list[Field]:
    fields: list[Field] = []
    for number, line in file.lines():
        if found := _FIELD.match(line):
            fields.append(Field(found[1], found[2], number, number))
        elif line.strip() and fields:
            fields[-1] = fields[-1]._replace(text=f"{fields[-1].text} {line}", last_line=number)
    return fields


def filler(word: str) -> str:
    """What holds the place of a missing item in a line that is split at spaces."""
    return word if leipzig.is_punctuation(word) else leipzig.UNKNOWN


def record_lines(
    record: Record, markers: Mapping[str, str] = SHARED_TASK_MARKERS, width: Width | None = None
) -> list[str]:
    """The fields of a new record, which are set in columns if there is a `width` to measure them by."""
    tiers = {"words": record.words} | {
        tier: own for tier in ("morphemes", "glosses") if any(own := getattr(record, tier))
    }
    cells = [
        ["_".join((cell or filler(word)).split()) for word, cell in zip(record.words, own, strict=True)]
        for own in tiers.values()
    ]
    texts = in_columns([0] * len(record.words), cells, width) if width else map(" ".join, cells)
    lines = {markers[tier]: text for tier, text in zip(tiers, texts, strict=True)}
    lines |= {markers["translation"]: record.translation} if record.translation else {}
    return [f"\\{marker} {text}" for marker, text in lines.items()]
