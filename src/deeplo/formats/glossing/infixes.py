"""Toolbox and FLEx list an infix beside its stem, as `-um- dalik`. The Leipzig rules put it inside: `d<um>alik`."""

import re
from collections.abc import Sequence

from deeplo.core.text import leipzig

_LISTED = re.compile(r"-([^-=~]+)-")

Part = tuple[str, str, str, str]
"""A morpheme as (boundary before, form, gloss, boundary after)."""


def inside_stem(word: str, forms: Sequence[str], glosses: Sequence[str]) -> tuple[list[str], list[str]]:
    """A word's morphemes and their glosses, if any, with its infix moved to where the word's spelling has it."""
    own, labels = list(forms), list(glosses) or [""] * len(forms)
    for number, listed in enumerate(map(_LISTED.fullmatch, forms)):
        for host in (number + 1, number - 1):
            if not listed or not 0 <= host < len(own) == len(labels):
                continue
            stem, infix, label = own[host], listed[1], labels[number].strip("-")
            if stem != stem.strip("-=~") or leipzig.is_known(label) != leipzig.is_known(labels[host]):
                continue
            for offset in (n for n in range(1, len(stem)) if (stem[:n] + infix).lower() in word.lower()):
                own[host] = f"{stem[:offset]}<{infix}>{stem[offset:]}"
                if label:
                    labels[host] = f"<{label}>{labels[host]}" if number < host else f"{labels[host]}<{label}>"
                del own[number], labels[number]
                return own, labels if glosses else []
    return own, list(glosses)


def beside_stem(parts: Sequence[Part], given: Sequence[str]) -> list[Part]:
    """The reverse. The infix takes its place among the `given` morphemes, or else the side that its gloss is on."""
    for host, (before, form, gloss, after) in enumerate(parts):
        inner, named = leipzig.INFIX.search(form), leipzig.INFIX.search(gloss)
        if inner and inner[0] != form and form not in given:
            stem = (before, form.replace(inner[0], "", 1), leipzig.INFIX.sub("", gloss, 1), after)
            infix = ("-", inner[1], named[1] if named else gloss and leipzig.UNKNOWN, "-")
            listed = f"-{inner[1]}-"
            follows = given.index(listed) > host if listed in given else bool(named and named.start())
            return [*parts[:host], *((stem, infix) if follows else (infix, stem)), *parts[host + 1 :]]
    return list(parts)
