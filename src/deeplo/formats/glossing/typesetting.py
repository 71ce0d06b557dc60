"""Numbered examples for a paper or a web page. Category labels are set in small capitals, and guesses are marked."""

import html
import re
from collections.abc import Callable, Iterable, Iterator

import regex

from deeplo.formats.glossing.record import Record

_LABEL = regex.compile(r"(?<![\p{L}\p{M}])(?!I(?![\w.]))(\p{Lu}+)(?![\p{L}\p{M}])")
_LATEX = {
    **{sign: f"\\{sign}" for sign in "&%$#_{}"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", '"': r"\texttt{\char34}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}", "*": "{*}"},
}
_PAGE = """<!DOCTYPE html>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Interlinear examples</title>
<style>
body { font: 17px/1.4 "Charis SIL", "Gentium Plus", "Noto Serif", serif; max-width: 60em; margin: 2em auto; }
li { margin-bottom: 1.5em; }
li p { margin: 0; }
.word { display: inline-block; vertical-align: top; margin: 0 1em 0.5em 0; }
.word > span { display: block; min-height: 1.4em; }
.word > span:first-child { font-style: italic; }
.label { font-variant-caps: all-small-caps; }
.guess > span:not(:first-child) { background: #ffe699; }
</style>
<ol>
"""


def _set(gloss: str, escape: Callable[[str], str], label: Callable[[str], str]) -> str:
    return "".join(label(part) if number % 2 else escape(part) for number, part in enumerate(_LABEL.split(gloss)))


def _unquoted(translation: str) -> str:
    """Many files have their translations in quotation marks already."""
    found = re.fullmatch(r"[‘`']([^‘`]*)[’']", translation)
    return found[1] if found and " '" not in found[1] else translation


def _latex(text: str) -> str:
    return re.sub(r"-(?=-)", "-{}", "".join(_LATEX.get(sign, sign) for sign in text))


def latex(records: Iterable[Record]) -> Iterator[str]:
    """Examples for the package gb4e. A guess is the argument of `\\guess`, which prints it as it is until redefined."""
    yield "% Needs \\usepackage{gb4e}, and XeLaTeX or LuaLaTeX for letters beyond Latin-1.\n"
    yield "\\providecommand{\\guess}[1]{#1}\n"
    for record in records:
        glosses = [_set(gloss, _latex, lambda label: f"\\textsc{{{label.lower()}}}") for gloss in record.glosses]
        for number, confidence in enumerate(record.confidences):
            glosses[number] = glosses[number] if confidence is None else f"\\guess{{{glosses[number]}}}"
        forms = [own or word for word, own in zip(record.words, record.morphemes, strict=True)]
        tiers = [map(_latex, record.words), *([map(_latex, forms)] if any(record.morphemes) else []), glosses]
        lines = [" ".join(cell if cell and " " not in cell else f"{{{cell}}}" for cell in tier) for tier in tiers]
        translation = f"\\glt `{_latex(_unquoted(record.translation))}'\n" if record.translation else ""
        body = "".join(f"{line}\\\\\n" for line in lines)
        yield f"\n\\begin{{exe}}\n\\ex\n\\g{'l' * len(lines)} {body}{translation}\\end{{exe}}\n"


def page(records: Iterable[Record]) -> Iterator[str]:
    """One page without scripts. A guess is shaded, and shows its probability under the pointer."""
    yield _PAGE
    for record in records:
        yield '<li dir="auto">\n'
        confidences = record.confidences or [None] * len(record.words)
        for word, morphemes, gloss, confidence in zip(
            record.words, record.morphemes, record.glosses, confidences, strict=True
        ):
            cells = [html.escape(word), *([html.escape(morphemes)] if any(record.morphemes) else [])]
            cells.append(_set(gloss, html.escape, lambda label: f'<span class="label">{label}</span>'))
            kind = 'class="word"' if confidence is None else f'class="word guess" title="guess: {confidence:.0%}"'
            yield f"<div {kind}>{''.join(f'<span>{cell}</span>' for cell in cells)}</div>\n"
        yield f"<p>‘{html.escape(_unquoted(record.translation))}’</p></li>\n" if record.translation else "</li>\n"
    yield "</ol>\n"
