"""What the parts of the glosser pass to each other."""

from typing import NamedTuple

from deeplo.core.text import leipzig


class Sentence(NamedTuple):
    """`morphemes` and `glosses` have an item for each word, which is empty where it is not given."""

    words: tuple[str, ...]
    morphemes: tuple[str, ...]
    glosses: tuple[str, ...]
    translation: str


class Morph(NamedTuple):
    """A stretch of a word. It is looked up by `spelling`, and the morpheme line shows it as `form`."""

    spelling: str
    form: str
    gloss: str


class Infix(NamedTuple):
    """An infix in the morph numbered `host`, after `offset` characters of its form."""

    form: str
    gloss: str
    follows: bool
    """Whether its gloss is written after the host's."""
    host: int = 0
    offset: int = 0


class Analysis(NamedTuple):
    """A word as morphs, with the boundary symbol between each two."""

    morphs: tuple[Morph, ...]
    boundaries: tuple[str, ...]
    infix: Infix | None = None

    @property
    def gloss(self) -> str:
        glosses = [morph.gloss for morph in self.morphs]
        if infix := self.infix:
            host = glosses[infix.host]
            glosses[infix.host] = f"{host}<{infix.gloss}>" if infix.follows else f"<{infix.gloss}>{host}"
        return leipzig.join(glosses, self.boundaries)

    @property
    def morphemes(self) -> str:
        forms = [morph.form for morph in self.morphs]
        if infix := self.infix:
            host = forms[infix.host]
            forms[infix.host] = f"{host[: infix.offset]}<{infix.form}>{host[infix.offset :]}"
        return leipzig.join(forms, self.boundaries)

    def with_gloss(self, position: int, gloss: str) -> "Analysis":
        morph = self.morphs[position]._replace(gloss=gloss)
        return self._replace(morphs=(*self.morphs[:position], morph, *self.morphs[position + 1 :]))


REDUPLICANT = "~"
"""The spelling of every reduplicant, so that what is learnt of one holds for the copies of other stems."""


def spelling_of(word: str) -> str:
    return leipzig.bare(word).lower()


def spellings_of(forms: leipzig.Parts) -> list[str]:
    """How given morphemes are looked up. Of two that `~` joins, the shorter is the reduplicant, or else the first."""
    spellings = [form.lower() for form in forms.items]
    for left, boundary in enumerate(forms.boundaries):
        if boundary == "~":
            spellings[left + (len(forms.items[left + 1]) < len(forms.items[left]))] = REDUPLICANT
    return spellings


def given_analysis(morphemes: str, gloss: str) -> Analysis:
    """The analysis that a morpheme line and a gloss line state. If they do not match, the word is one morph."""
    whole = leipzig.Parts((morphemes,), ()), leipzig.Parts((gloss,), ())
    forms, glosses = leipzig.paired(morphemes, gloss) or whole
    items, labels, infix = list(forms.items), list(glosses.items), None
    for host, (form, label) in enumerate(zip(items, labels, strict=True)):
        inner, named = leipzig.INFIX.search(form), leipzig.INFIX.search(label)
        if inner and named and inner[0] != form and named[0] != label:
            infix = Infix(inner[1], named[1], named.start() > 0, host, inner.start())
            items[host], labels[host] = form.replace(inner[0], "", 1), label.replace(named[0], "", 1)
            break
    spellings = spellings_of(forms._replace(items=tuple(items)))
    return Analysis(tuple(map(Morph, spellings, items, labels)), glosses.boundaries, infix)
