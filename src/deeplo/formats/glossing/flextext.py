"""Writing answers into a `.flextext` file. All else in it stays as it is."""

import copy
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from lxml import etree

from deeplo.core.errors import InputError
from deeplo.core.system.files import replacing
from deeplo.core.text import leipzig
from deeplo.formats.glossing.flex_tree import (
    GUESS,
    PARTLY_GUESSED,
    STATUS,
    FlexTree,
    approved_text,
    is_approved,
    item_of,
)
from deeplo.formats.glossing.infixes import Part, beside_stem
from deeplo.formats.glossing.record import InterlinearFile, Record, Tiers, marked
from deeplo.formats.glossing.xml_file import Element, insert, remove

EXTENSIONS = (".flextext", ".xml")

_EMPTY = '<?xml version="1.0" encoding="utf-8"?>\n<document version="2">\n  </document>\n'
_MORPH_TYPES = {
    ("", "-"): "prefix",
    ("-", ""): "suffix",
    ("", "="): "proclitic",
    ("=", ""): "enclitic",
    ("-", "-"): "infix",
}
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


class FlexText(InterlinearFile):
    def __init__(self, path: Path, tiers: Tiers) -> None:
        tree = FlexTree(path, tiers)
        self.path, self.records, self.notices, self._tiers = path, tree.records, [], tiers
        shown = f"words in {tree.words}, glosses in {tree.glosses}, translation in {tree.translation}"
        self.facts = {"format": "flextext", "encoding": tree.xml.encoding, "tiers": shown}

    def can_keep(self, output: Path | None) -> bool:
        return output is not None and output.suffix.lower() in EXTENSIONS

    def write(self, output: Path | None, changed: Mapping[int, Record], added: Sequence[Record] = ()) -> None:
        assert output is not None
        editor = _Editor(self.path, self._tiers)
        for old in (record for record in self.records if record.line in changed):
            editor.answer(editor.phrases[old.line], old, changed[old.line])
        if added:
            editor.add_text(added)
        editor.xml.write(output)


class _Editor(FlexTree):
    def __init__(self, path: Path, tiers: Tiers) -> None:
        super().__init__(path, tiers)
        self._known: dict[tuple[str, str], Element] = {}
        for morph in self.xml.root.iter("morph"):
            form, gloss = self.morph(morph)
            if gloss and is_approved(morph.getparent()) and (form.strip("-=~"), gloss) not in self._known:
                self._known[form.strip("-=~"), gloss] = copy.deepcopy(morph)

    def add_text(self, records: Sequence[Record]) -> None:
        text = etree.Element("interlinear-text")
        text.append(_new_item("title", self.translation, "Added sentences"))
        paragraphs, languages = etree.SubElement(text, "paragraphs"), etree.SubElement(text, "languages")
        for name in dict.fromkeys([self.words, self.forms, self.glosses, self.translation]):
            vernacular = {"vernacular": "true"} if name in (self.words, self.forms) else {}
            etree.SubElement(languages, "language", {"lang": name} | vernacular)
        for _ in records:
            paragraphs.append(etree.fromstring("<paragraph><phrases><phrase/></phrases></paragraph>"))
        insert(self.xml.root, len(self.xml.root), text)
        for phrase, record in zip(list(text.iter("phrase")), records, strict=True):
            if record.translation:
                insert(phrase, 0, _new_item("gls", self.translation, record.translation))
            empty = ("",) * len(record.words)
            self.answer(phrase, record._replace(morphemes=empty, glosses=empty), record)

    def answer(self, phrase: Element, old: Record, new: Record) -> None:
        if not self.word_elements(phrase):
            if (words := phrase.find("words")) is None:
                insert(phrase, len(phrase.findall("item[@type='txt']")), words := etree.Element("words"))
            for element in self._new_words(old.words):
                insert(words, len(words), element)
        for number, word in enumerate(self.word_elements(phrase)):
            morphemes, gloss = new.morphemes[number], new.glosses[number]
            if (morphemes, gloss) == (old.morphemes[number], old.glosses[number]):
                continue
            is_guess = bool(new.confidences) and new.confidences[number] is not None
            parts = marked(morphemes or approved_text(word, "txt", self.words), gloss)
            parts = beside_stem(parts, [form for form, _ in self.morphs(word)])
            if self.of_words:
                self._set_gloss(word, gloss, is_guess)
            elif morphemes == old.morphemes[number] and len(self.morphs(word)) == len(parts):
                self._gloss_morphs(word, [part[2].strip("-=~") for part in parts], is_guess)
            elif not (is_guess and self.morphs(word)):  # a guess never replaces the user's morphs
                element = etree.Element("morphemes", {STATUS: GUESS} if is_guess else {})
                element.extend(self._new_morph(part, is_guess) for part in parts)
                _put(word, word.find("morphemes"), element, len(word.findall("item[@type='txt']")))

    def _gloss_morphs(self, word: Element, glosses: Sequence[str], is_guess: bool) -> None:
        morphemes = word.find("morphemes")
        for morph, (form, old), new in zip(morphemes.findall("morph"), self.morphs(word), glosses, strict=True):
            if new != old:
                known = self._known.get((form.strip("-=~"), new))
                self._set_gloss(morph, new if known is None else approved_text(known, "gls", self.glosses), is_guess)
        # FLEx looks at this status, and not at that of each gloss.
        if morphemes.xpath(f"morph/item[@lang=$language][@{STATUS}='{GUESS}']", language=self.glosses):
            morphemes.set(STATUS, PARTLY_GUESSED)
        elif morphemes.get(STATUS) == PARTLY_GUESSED:
            del morphemes.attrib[STATUS]

    def _set_gloss(self, parent: Element, gloss: str, is_guess: bool) -> None:
        _put(parent, item_of(parent, "gls", self.glosses), _new_item("gls", self.glosses, gloss, is_guess), len(parent))

    def _new_morph(self, part: Part, is_guess: bool) -> Element:
        """A morph that the file has elsewhere is copied, with its lexical entry, category and other writing systems."""
        before, form, gloss, after = part
        if (form, gloss) in self._known:
            morph = copy.deepcopy(self._known[form, gloss])
            for item in morph.iterfind("item[@type='gls']") if is_guess else ():
                item.set(STATUS, GUESS)
            return morph
        morph = etree.Element("morph", type=_MORPH_TYPES.get((before, after), "stem"))
        morph.append(_new_item("txt", self.forms, before + form + after))
        morph.extend([_new_item("gls", self.glosses, gloss, is_guess)] if gloss else [])
        return morph

    def _new_words(self, words: Iterable[str]) -> Iterable[Element]:
        for word in words:
            for kind, text in zip(("punct", "txt", "punct"), word.partition(leipzig.bare(word)), strict=True):
                if text:
                    element = etree.Element("word")
                    element.append(_new_item(kind, self.words, text))
                    yield element


def _put(parent: Element, old: Element, new: Element, position: int) -> None:
    """Put `new` in the place of `old`, or at `position` if there is none."""
    if old is not None:
        position = parent.index(old)
        remove(old)
    insert(parent, position, new)


def _new_item(kind: str, language: str, text: str, is_guess: bool = False) -> Element:
    item = etree.Element("item", {"type": kind, "lang": language} | ({STATUS: GUESS} if is_guess else {}))
    item.text = _NOT_IN_XML.sub("", text)
    return item


def write_flextext(records: Sequence[Record], output: Path) -> None:
    """A new file, whose words are in the undetermined language `und` and whose glosses are in English."""
    if not records:
        raise InputError("There is no sentence to write.", output)
    with replacing(output) as scratch:
        scratch.write_text(_EMPTY, "utf-8")
        FlexText(scratch, Tiers({})).write(scratch, {}, records)
