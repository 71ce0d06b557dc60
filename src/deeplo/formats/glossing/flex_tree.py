"""FLEx's interlinear export, `.flextext`, as FieldWorks' schema FlexInterlinear.xsd defines it.

A phrase is a sentence. Its punctuation is attached to the words beside it. An analysis that is marked as a guess, by
FLEx or by a model, is never read as a label.
"""

import re
import unicodedata
from collections import Counter
from pathlib import Path

from deeplo.core.errors import nearest_choices
from deeplo.core.examples import nfc
from deeplo.core.text import leipzig
from deeplo.formats.glossing.record import Record, Tiers, with_boundaries_of
from deeplo.formats.glossing.spaced_lines import analysis_of
from deeplo.formats.glossing.xml_file import Element, XmlFile, text_in
from deeplo.formats.tables.row import NoSuchColumnError

STATUS = "analysisStatus"
GUESS = "guess"
PARTLY_GUESSED = "guessByStatisticalAnalysis"
"""The status of the user's own morphemes once they have a guessed gloss. FLEx itself never writes it."""


def is_approved(element: Element) -> bool:
    return element is not None and element.get(STATUS, "humanApproved") == "humanApproved"


def item_of(parent: Element, kind: str, language: str) -> Element:
    return next(
        (item for item in parent.iterfind("item") if (item.get("type"), item.get("lang")) == (kind, language)), None
    )


def approved_text(parent: Element, kind: str, language: str) -> str:
    item = item_of(parent, kind, language)
    return nfc(text_in(item)) if is_approved(item) else ""


class FlexTree:
    """Each tier is read in its commonest writing system, unless the user names another."""

    def __init__(self, path: Path, tiers: Tiers) -> None:
        self.path, self._tiers = path, tiers
        self.xml = XmlFile(path, "document", "a .flextext file")
        root = self.xml.root
        self.of_words = not root.xpath("//morph") and bool(root.xpath("//word/item[@type='gls']"))
        declared = root.xpath("//language[not(@vernacular='true')]/@lang | //phrase/item[@type='gls']/@lang")
        self.words = self._language("words", "//word/item[@type='txt']", "//phrase/item[@type='txt']") or "und"
        self.forms = self._language("morphemes", "//morph/item[@type='txt']") or self.words
        self.glosses = self._language("glosses", "//morph/item[@type='gls']", "//word/item[@type='gls']")
        if tiers.named.get("glosses") in declared:  # which may have no gloss yet
            self.glosses = str(tiers.named["glosses"])
        self.glosses = self.glosses or str(next(iter(declared), "en"))
        self.translation = (
            self._language("translation", "//phrase/item[@type='gls']", usual=self.glosses) or self.glosses
        )
        self.phrases: dict[int, Element] = {}
        self.records: list[Record] = []
        for number, text in enumerate(root.iterfind("interlinear-text"), 1):
            for phrase in text.iterfind("paragraphs/paragraph/phrases/*"):
                line = max(phrase.sourceline, self.records[-1].line + 1 if self.records else 0)
                if (record := self._record(phrase, line, str(number))).words:
                    self.records.append(record)
                    self.phrases[line] = phrase

    def _language(self, tier: str, *paths: str, usual: str = "") -> str:
        found = ([item.get("lang", "") for item in self.xml.root.xpath(path) if text_in(item)] for path in paths)
        counts, named = Counter(next(filter(None, found), ())), self._tiers.named.get(tier)
        if named is not None and counts and named not in counts and tier in self._tiers.required:
            message = f"No {tier} here are in the writing system {named}. {nearest_choices(str(named), counts)}"
            raise NoSuchColumnError(message, self.path, key=self._tiers.key(tier))
        return next((str(name) for name in (named, usual, *dict(counts.most_common(1))) if name in counts), "")

    def word_elements(self, phrase: Element) -> list[Element]:
        return [word for word in phrase.iterfind("words/word") if approved_text(word, "txt", self.words)]

    def _record(self, phrase: Element, line: int, document: str) -> Record:
        words, opening = list[str](), ""
        for word in phrase.iterfind("words/word"):
            if text := approved_text(word, "txt", self.words):
                words.append(opening + text)
                opening = ""
                continue
            for mark in text_in(word.find("item[@type='punct']")):
                category = unicodedata.category(mark)
                if category in ("Ps", "Pi") or (category[0] == "P" and not words):
                    opening += mark
                elif category[0] == "P" and leipzig.bare(f"a{mark}") == "a":
                    words[-1] += mark
        analyses = [self._analysis(word) for word in self.word_elements(phrase)]
        if not words:  # a phrase that was never split into words
            words = approved_text(phrase, "txt", self.words).split()
            analyses = [("", "")] * len(words)
        morphemes, glosses = (tuple(analysis[side] for analysis in analyses) for side in (0, 1))
        return Record(line, tuple(words), morphemes, glosses, approved_text(phrase, "gls", self.translation), document)

    def _analysis(self, word: Element) -> tuple[str, str]:
        if self.of_words:
            return "", ".".join(approved_text(word, "gls", self.glosses).split())
        morphs = self.morphs(word)
        is_glossed = any(gloss for _, gloss in morphs)
        glosses = [with_boundaries_of(form, gloss or leipzig.UNKNOWN) for form, gloss in morphs if is_glossed]
        return analysis_of(approved_text(word, "txt", self.words), [form for form, _ in morphs], glosses)

    def morphs(self, word: Element) -> list[tuple[str, str]]:
        """The form, with its boundary symbols, and the gloss of each morph, unless the morphs are a guess."""
        morphemes = word.find("morphemes")
        is_partial = word.xpath(f"morphemes[@{STATUS}='{PARTLY_GUESSED}']/morph/item[@{STATUS}='{GUESS}']")
        morphs = morphemes.findall("morph") if is_partial or is_approved(morphemes) else []
        found = [self.morph(morph) for morph in morphs]
        return [(form or leipzig.UNKNOWN, gloss) for form, gloss in found] if any(map(any, found)) else []

    def morph(self, morph: Element) -> tuple[str, str]:
        form = approved_text(morph, "txt", self.forms) or approved_text(morph, "cf", self.forms)
        return re.sub(r"(?<=.)[-=~\s](?=.)", "_", form), leipzig.one_gloss(approved_text(morph, "gls", self.glosses))
