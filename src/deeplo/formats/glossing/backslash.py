"""Files of backslash fields: Toolbox and Shoebox texts, and those of the SIGMORPHON 2023 shared task."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

from deeplo.core.errors import InputError, quoted
from deeplo.core.examples import nfc
from deeplo.core.system.files import replacing
from deeplo.core.text import leipzig
from deeplo.formats.glossing.fields import SHARED_TASK_MARKERS, TOOLBOX_MARKERS, Field, fields_of, filler, record_lines
from deeplo.formats.glossing.infixes import beside_stem
from deeplo.formats.glossing.record import InterlinearFile, Record, Tiers, marked, misaligned, with_boundaries_of
from deeplo.formats.glossing.spaced_lines import (
    Item,
    analysis_of,
    by_word,
    in_bytes,
    in_columns,
    items_of,
    shared_columns,
    under_morphemes,
)
from deeplo.formats.output import text_output
from deeplo.formats.text_file import TextFile

EXTENSIONS = (".txt", ".db", ".sfm", ".tbt", ".igt", "")
_SPACED_AFFIX = re.compile(r"\S  +\S|\w[-=] +\w|\w +[-=]\w")


Block = dict[str, Field]
"""A line of words with the morphemes and glosses beneath it, by tier. Toolbox wraps a long sentence into several."""


@dataclass
class _Sentence:
    document: str | None
    blocks: list[Block] = field(default_factory=list)
    translation: str = ""


class BackslashFile(InterlinearFile):
    def __init__(self, file: TextFile, tiers: Tiers) -> None:
        self.path, self.notices, fields = file.path, [], fields_of(file)
        names = list(dict.fromkeys(each.marker for each in fields))
        self._markers = {tier: names[position] for tier, position in tiers.find(names, file.path).items()}
        self._written = (TOOLBOX_MARKERS if len(self._markers["words"]) > 1 else SHARED_TASK_MARKERS) | self._markers
        lower = [
            each.text
            for each in fields
            if each.marker in (self._markers.get("morphemes"), self._markers.get("glosses"))
        ]
        self._has_columns = "_sh" in names or 4 * sum(bool(_SPACED_AFFIX.search(text)) for text in lower) > len(lower)
        self._lists_infixes = self._has_columns and not any(map(leipzig.INFIX.search, lower))
        self._numbered_by = next((name for name in ("ref", "rf") if name in names), None)
        self._references = {each.text.strip() for each in fields if each.marker == self._numbered_by}
        self._sentences = {each.blocks[0]["words"].line: each for each in self._split(fields, names)}
        blocks = [[own.text for own in block.values()] for each in self._sentences.values() for block in each.blocks]
        widths = [in_bytes, len] if "_sh" in names and file.encoding.startswith("utf-8") else [len, in_bytes]
        self._width = max(widths, key=lambda width: shared_columns(blocks, width))
        self.records = [self._record(line, sentence) for line, sentence in self._sentences.items()]
        shown = ", ".join(f"{tier} in \\{marker}" for tier, marker in self._markers.items())
        self.facts = {
            "format": "toolbox" if self._has_columns else "backslash",
            "encoding": file.encoding,
            "tiers": shown,
        }

    def _split(self, fields: Sequence[Field], names: list[str]) -> Iterator[_Sentence]:
        """A line of words is a sentence. In a numbered record, all those before a translation are one."""
        markers, sentences, document = self._markers, [_Sentence(None)], None
        translation = markers.get("translation")
        translation_leads = translation is not None and names.index(translation) < names.index(markers["words"])
        for each in fields:
            last = sentences[-1]
            if each.marker == "id" and self._numbered_by:
                document = str(each.line)
            if translation_leads:
                is_next = each.marker == translation or (each.marker == markers["words"] and not self._numbered_by)
            else:
                is_next = each.marker == markers["words"] and bool(last.translation or not self._numbered_by)
            if each.marker in (self._numbered_by, "id") or (is_next and last.blocks):
                sentences.append(last := _Sentence(document))
            if each.marker == markers["words"]:
                last.blocks.append({})
            if each.marker == translation:
                last.translation = f"{last.translation} {each.text}"
            for tier in [tier for tier in ("words", "morphemes", "glosses") if markers.get(tier) == each.marker]:
                if last.blocks and tier not in last.blocks[-1]:
                    last.blocks[-1][tier] = each
                elif each.text.strip():  # it has no words of its own, which `_record` reports
                    last.blocks.append({"words": each._replace(text=""), tier: each})
        return (each for each in sentences if any(own.text.strip() for block in each.blocks for own in block.values()))

    def _groups(self, block: Block, tier: str) -> list[list[Item]] | None:
        words, items = (items_of(block[each].text, self._width) if each in block else [] for each in ("words", tier))
        morphemes = self._groups(block, "morphemes") if tier == "glosses" and self._has_columns else None
        return under_morphemes(morphemes or (), items) or by_word(words, items, self._has_columns and bool(words))

    def _record(self, line: int, sentence: _Sentence) -> Record:
        words = tuple(item.text for block in sentence.blocks for item in items_of(block["words"].text))
        translation, empty = nfc(" ".join(sentence.translation.split())), ("",) * len(words)
        groups: dict[str, list[list[Item]]] = {"morphemes": [], "glosses": []}
        for block in sentence.blocks:
            for tier in groups:
                if (found := self._groups(block, tier)) is None:
                    counts = (len(block[each].text.split()) for each in (tier, "words"))
                    self.notices.append(misaligned(self.path, block[tier].line, f"\\{block[tier].marker}", *counts))
                    return Record(line, words, empty, empty, translation, sentence.document, is_aligned=False)
                groups[tier] += found
        analyses = list(map(analysis_of, words, map(_texts, groups["morphemes"]), map(_texts, groups["glosses"])))
        morphemes, glosses = (tuple(analysis[side] for analysis in analyses) for side in (0, 1))
        return Record(line, words, morphemes, glosses, translation, sentence.document)

    def can_keep(self, output: Path | None) -> bool:
        return output is None or output.suffix.lower() in (*EXTENSIONS, self.path.suffix.lower())

    def write(self, output: Path | None, changed: Mapping[int, Record], added: Sequence[Record] = ()) -> None:
        """Lines that gain no answer keep every character. Guesses are written in the file's own encoding.

        A copy with a person's answers is UTF-8, like all that `accept` writes, since they may need other letters.
        """
        encoding = str(self.facts["encoding"])
        with self.path.open(encoding=encoding, newline="") as file:
            lines = ["", *file]
        ending = lines[1][len(lines[1].rstrip("\r\n")) :] or "\n"
        is_open = not lines[-1].endswith(("\r", "\n"))
        lines[-1] += ending * is_open
        for old in (record for record in self.records if record.line in changed):
            start = 0
            for block in self._sentences[old.line].blocks:
                span = slice(start, start := start + len(block["words"].text.split()))
                self._edit(lines, block, old, changed[old.line], span, ending)
        references = (name for n in count(1) if (name := f"added.{n:03}") not in self._references)
        for record in added:
            heading = [f"\\{self._numbered_by} {next(references)}"] if self._numbered_by else []
            own = record_lines(record, self._written, self._width if self._has_columns else None)
            lines += [line + ending for line in ("", *heading, *own)]
        text = "".join(lines).removesuffix(ending * is_open)
        if output is None:
            with text_output(None) as stream:
                stream.write(text.removeprefix("\ufeff"))
            return
        if any(not record.confidences for record in (*changed.values(), *added)):
            encoding = "utf-8"
        try:
            content = text.encode(encoding)
        except UnicodeEncodeError as error:
            message = f"{quoted(error.object[error.start])} cannot be written in {encoding}. Save this file as UTF-8."
            raise InputError(message, self.path, key="dataset.encoding") from None
        with replacing(output) as scratch:
            scratch.write_bytes(content)

    def _edit(self, lines: list[str], block: Block, old: Record, new: Record, span: slice, ending: str) -> None:
        values = {"morphemes": new.morphemes[span], "glosses": new.glosses[span]}
        tiers = [tier for tier, own in values.items() if own != getattr(old, tier)[span]]
        if new.confidences and "morphemes" not in self._markers and "glosses" in self._markers:
            tiers = [tier for tier in tiers if tier != "morphemes"]  # the file is glossed without a morpheme line
        anchors, forms, glosses = list[int](), list[str](), list[str]()
        items = (self._groups(block, tier) or () for tier in values)
        for word, given, glossed, morphemes, gloss in zip(
            items_of(block["words"].text, self._width), *items, *values.values(), strict=True
        ):
            own, labels = self._cells(word.text, _texts(given), _texts(glossed), morphemes, gloss)
            anchors += [item.column for item in given] if own == _texts(given) else [word.column] * len(own)
            forms += own
            glosses += labels
        cells = [{"morphemes": forms, "glosses": glosses}[tier] for tier in tiers]
        texts = in_columns(anchors, cells, self._width) if self._has_columns and cells else list(map(" ".join, cells))
        for tier, text in zip(tiers, texts, strict=True):
            line = f"\\{self._written[tier]} {text}{ending}"
            if old_field := block.get(tier):
                first, last = old_field.line, old_field.last_line
                lines[first : last + 1] = [line, *[""] * (last - first)]
            else:
                lines[block.get("morphemes", block["words"]).last_line] += line

    def _cells(
        self, word: str, forms: list[str], glosses: list[str], morphemes: str, gloss: str
    ) -> tuple[list[str], list[str]]:
        """A word's new items in the two lines. What has not changed keeps the user's spelling."""
        old_morphemes, old_gloss = analysis_of(word, forms, glosses)
        morphemes, gloss = (each or filler(word) for each in (morphemes, gloss))
        parts = marked(morphemes, gloss) if self._has_columns else [("", morphemes, gloss, "")]
        parts = beside_stem(parts, forms) if self._lists_infixes else parts
        if len(forms) != len(parts) or morphemes != old_morphemes:
            forms = [before + form + after for before, form, _, after in parts]
        if len(parts) == 1:
            return forms, [" ".join(glosses) if gloss == old_gloss else gloss]
        if gloss == old_gloss and len(glosses) == len(parts):
            return forms, glosses
        pairs = zip(forms, parts, strict=True)
        return forms, [with_boundaries_of(form, own.strip("-=~") or own) for form, (_, _, own, _) in pairs]


def _texts(items: Sequence[Item]) -> list[str]:
    return [item.text for item in items]
