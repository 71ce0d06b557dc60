"""FLEx's interlinear export, `.flextext`, as FieldWorks' schema FlexInterlinear.xsd defines it.

A phrase is a sentence. Its punctuation is attached to the words beside it. An analysis that is marked as a guess, by
FLEx or by a model, is never read as a label.
"""

import copy
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from lxml import etree

from deeplo.core.errors import InputError, nearest_choices
from deeplo.core.examples import nfc
from deeplo.core.system.files import replacing
from deeplo.core.text import leipzig
from deeplo.formats.glossing.record import InterlinearFile, Record, Tiers, marked, with_boundaries_of
from deeplo.formats.glossing.spaced_lines import Item, text_of
from deeplo.formats.glossing.xml_file import Element, XmlFile, insert, remove, text_in
from deeplo.formats.tables.row import NoSuchColumnError

EXTENSIONS = (".flextext", ".xml")
STATUS = "analysisStatus"
GUESS = "guess"
PARTLY_GUESSED = "guessByStatisticalAnalysis"
"""The status of the user's own morphemes once they have a guessed gloss. FLEx itself never writes it."""

_EMPTY = '<?xml version="1.0" encoding="utf-8"?>\n<document version="2">\n  </document>\n'
_MORPH_TYPES = {("", "-"): "prefix", ("-", ""): "suffix", ("", "="): "proclitic", ("=", ""): "enclitic"}
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def _is_approved(element: Element) -> bool:
    return element is not None and element.get(STATUS, "humanApproved") == "humanApproved"


def _item(parent: Element, kind: str, language: str) -> Element:
    return next(
        (item for item in parent.iterfind("item") if (item.get("type"), item.get("lang")) == (kind, language)), None
    )


def _text(parent: Element, kind: str, language: str) -> str:
    item = _item(parent, kind, language)
    return nfc(text_in(item)) if _is_approved(item) else ""


def _new_item(kind: str, language: str, text: str, is_guess: bool = False) -> Element:
    item = etree.Element("item", {"type": kind, "lang": language} | ({STATUS: GUESS} if is_guess else {}))
    item.text = _NOT_IN_XML.sub("", text)
    return item


class FlexText(InterlinearFile):
    """Each tier is read in its commonest writing system, unless the user names another."""

    def __init__(self, path: Path, tiers: Tiers) -> None:
        self.path, self.notices, self._tiers = path, [], tiers
        self._xml = XmlFile(path, "document", "a .flextext file")
        root = self._xml.root
        self._of_words = not root.xpath("//morph") and bool(root.xpath("//word/item[@type='gls']"))
        declared = root.xpath("//language[not(@vernacular='true')]/@lang") or root.xpath(
            "//phrase/item[@type='gls']/@lang"
        )
        self._words = self._language("words", "//word/item[@type='txt']", "//phrase/item[@type='txt']") or "und"
        self._forms = self._language("morphemes", "//morph/item[@type='txt']") or self._words
        self._glosses = self._language("glosses", "//morph/item[@type='gls']", "//word/item[@type='gls']")
        self._glosses = self._glosses or str(next(iter(declared), "en"))
        self._translation = (
            self._language("translation", "//phrase/item[@type='gls']", usual=self._glosses) or self._glosses
        )
        self._phrases: dict[int, Element] = {}
        self.records = []
        for number, text in enumerate(root.iterfind("interlinear-text"), 1):
            for phrase in text.iterfind("paragraphs/paragraph/phrases/*"):
                line = max(phrase.sourceline, self.records[-1].line + 1 if self.records else 0)
                if (record := self._record(phrase, line, str(number))).words:
                    self.records.append(record)
                    self._phrases[line] = phrase
        shown = f"words in {self._words}, glosses in {self._glosses}, translation in {self._translation}"
        self.facts = {"format": "flextext", "encoding": self._xml.encoding, "tiers": shown}

    def _language(self, tier: str, *paths: str, usual: str = "") -> str:
        found = ([item.get("lang", "") for item in self._xml.root.xpath(path) if text_in(item)] for path in paths)
        counts, named = Counter(next(filter(None, found), ())), self._tiers.named.get(tier)
        if named is not None and counts and named not in counts and tier in self._tiers.required:
            message = f"No {tier} here are in the writing system {named}. {nearest_choices(str(named), counts)}"
            raise NoSuchColumnError(message, self.path, key=self._tiers.key(tier))
        return next((str(name) for name in (named, usual, *dict(counts.most_common(1))) if name in counts), "")

    def _word_elements(self, phrase: Element) -> list[Element]:
        return [word for word in phrase.iterfind("words/word") if _text(word, "txt", self._words)]

    def _record(self, phrase: Element, line: int, document: str) -> Record:
        words, opening = list[str](), ""
        for word in phrase.iterfind("words/word"):
            if text := _text(word, "txt", self._words):
                words.append(opening + text)
                opening = ""
                continue
            for mark in text_in(word.find("item[@type='punct']")):
                category = unicodedata.category(mark)
                if category in ("Ps", "Pi") or (category[0] == "P" and not words):
                    opening += mark
                elif category[0] == "P" and leipzig.bare(f"a{mark}") == "a":
                    words[-1] += mark
        analyses = [self._analysis(word) for word in self._word_elements(phrase)]
        if not words:  # a phrase that was never split into words
            words = _text(phrase, "txt", self._words).split()
            analyses = [("", "")] * len(words)
        morphemes, glosses = (tuple(analysis[side] for analysis in analyses) for side in (0, 1))
        return Record(line, tuple(words), morphemes, glosses, _text(phrase, "gls", self._translation), document)

    def _analysis(self, word: Element) -> tuple[str, str]:
        if self._of_words:
            return "", ".".join(_text(word, "gls", self._glosses).split())
        morphs = self._morphs(word)
        morphemes = text_of([Item(0, form) for form, _ in morphs])
        if not any(gloss for _, gloss in morphs):
            return morphemes, ""
        cells = (with_boundaries_of(form, gloss or leipzig.UNKNOWN) for form, gloss in morphs)
        return morphemes, text_of([Item(0, cell) for cell in cells])

    def _morphs(self, word: Element) -> list[tuple[str, str]]:
        """The form, with its boundary symbols, and the gloss of each morph, unless the morphs are a guess."""
        morphemes = word.find("morphemes")
        is_partial = word.xpath(f"morphemes[@{STATUS}='{PARTLY_GUESSED}']/morph/item[@{STATUS}='{GUESS}']")
        morphs = morphemes.findall("morph") if is_partial or _is_approved(morphemes) else []
        found = [self._morph(morph) for morph in morphs]
        return [(form or leipzig.UNKNOWN, gloss) for form, gloss in found] if any(map(any, found)) else []

    def _morph(self, morph: Element) -> tuple[str, str]:
        form = _text(morph, "txt", self._forms) or _text(morph, "cf", self._forms)
        return re.sub(r"(?<=.)[-=~\s](?=.)", "_", form), leipzig.one_gloss(_text(morph, "gls", self._glosses))

    def can_keep(self, output: Path | None) -> bool:
        return output is not None and output.suffix.lower() in EXTENSIONS

    def write(self, output: Path | None, changed: Mapping[int, Record], added: Sequence[Record] = ()) -> None:
        assert output is not None
        FlexText(self.path, self._tiers)._edit(output, changed, added)  # a fresh tree, so that this one stays as read

    def _edit(self, output: Path, changed: Mapping[int, Record], added: Sequence[Record]) -> None:
        root = self._xml.root
        morphs = (morph for morph in root.iter("morph") if _is_approved(morph.getparent()))
        known = {
            (form.strip("-=~"), gloss): copy.deepcopy(m) for m in morphs for form, gloss in [self._morph(m)] if gloss
        }
        for old in (record for record in self.records if record.line in changed):
            self._answer(self._phrases[old.line], old, changed[old.line], known)
        if added:
            text = etree.Element("interlinear-text")
            text.append(_new_item("title", self._translation, "Added sentences"))
            paragraphs = etree.SubElement(text, "paragraphs")
            languages = etree.SubElement(text, "languages")
            for name in dict.fromkeys([self._words, self._forms, self._glosses, self._translation]):
                is_vernacular = name in (self._words, self._forms)
                etree.SubElement(
                    languages, "language", {"lang": name} | ({"vernacular": "true"} if is_vernacular else {})
                )
            phrases = [
                etree.SubElement(etree.SubElement(etree.SubElement(paragraphs, "paragraph"), "phrases"), "phrase")
                for _ in added
            ]
            insert(root, len(root), text)
            for phrase, record in zip(phrases, added, strict=True):
                if record.translation:
                    insert(phrase, 0, _new_item("gls", self._translation, record.translation))
                empty = ("",) * len(record.words)
                self._answer(phrase, record._replace(morphemes=empty, glosses=empty), record, known)
        self._xml.write(output)

    def _answer(self, phrase: Element, old: Record, new: Record, known: Mapping[tuple[str, str], Element]) -> None:
        if not self._word_elements(phrase):
            if (words := phrase.find("words")) is None:
                insert(phrase, len(phrase.findall("item[@type='txt']")), words := etree.Element("words"))
            for element in self._new_words(old.words):
                insert(words, len(words), element)
        for number, word in enumerate(self._word_elements(phrase)):
            morphemes, gloss = new.morphemes[number], new.glosses[number]
            if (morphemes, gloss) == (old.morphemes[number], old.glosses[number]):
                continue
            is_guess = bool(new.confidences) and new.confidences[number] is not None
            if self._of_words:
                self._set_gloss(word, gloss, is_guess)
                continue
            parts = marked(morphemes or _text(word, "txt", self._words), gloss)
            element, given = word.find("morphemes"), self._morphs(word)
            if morphemes == old.morphemes[number] and len(given) == len(parts):
                for morph, (_, was), (_, _, now, _) in zip(element.iterfind("morph"), given, parts, strict=True):
                    if now != (was or leipzig.UNKNOWN) or not was:
                        spelt = (
                            _item(known[key], "gls", self._glosses)
                            if (key := (self._morph(morph)[0].strip("-=~"), now)) in known
                            else None
                        )
                        self._set_gloss(morph, text_in(spelt) or now, is_guess)
            elif not (is_guess and given):
                position = len(word.findall("item[@type='txt']")) if element is None else word.index(element)
                if element is not None:
                    remove(element)
                element = etree.Element("morphemes")
                element.extend(self._new_morph(part, known, is_guess) for part in parts)
                insert(word, position, element)
            else:
                continue
            if is_guess:  # FLEx looks here, and not at each gloss
                element.set(STATUS, PARTLY_GUESSED if given else GUESS)
            elif not element.xpath(f"morph/item[@type='gls'][@lang=$lang][@{STATUS}='{GUESS}']", lang=self._glosses):
                element.attrib.pop(STATUS, None)

    def _set_gloss(self, parent: Element, gloss: str, is_guess: bool) -> None:
        old, position = _item(parent, "gls", self._glosses), len(parent)
        if old is not None:
            position = parent.index(old)
            remove(old)
        insert(parent, position, _new_item("gls", self._glosses, gloss, is_guess))

    def _new_morph(
        self, part: tuple[str, str, str, str], known: Mapping[tuple[str, str], Element], is_guess: bool
    ) -> Element:
        """A morph that the file has elsewhere is copied, with its lexical entry, category and other writing systems."""
        before, form, gloss, after = part
        if (form, gloss) in known:
            morph = copy.deepcopy(known[form, gloss])
            for item in morph.iterfind("item[@type='gls']") if is_guess else ():
                item.set(STATUS, GUESS)
            return morph
        morph = etree.Element("morph", type=_MORPH_TYPES.get((before, after), "stem"))
        morph.append(_new_item("txt", self._forms, before + form + after))
        morph.extend([_new_item("gls", self._glosses, gloss, is_guess)] if gloss else [])
        return morph

    def _new_words(self, words: Iterable[str]) -> Iterable[Element]:
        for word in words:
            for kind, text in zip(("punct", "txt", "punct"), word.partition(leipzig.bare(word)), strict=True):
                if text:
                    element = etree.Element("word")
                    element.append(_new_item(kind, self._words, text))
                    yield element


def write_flextext(records: Sequence[Record], output: Path) -> None:
    """A new file, whose words are in the undetermined language `und` and whose glosses are in English."""
    if not records:
        raise InputError("There is no sentence to write.", output)
    with replacing(output) as scratch:
        scratch.write_text(_EMPTY, "utf-8")
        FlexText(scratch, Tiers({})).write(scratch, {}, records)
