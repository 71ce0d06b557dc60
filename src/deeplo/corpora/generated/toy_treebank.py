"""Lemmas, features and trees for the toy language."""

from deeplo.datasets.toy_language import Utterance

# The feature that each ending marks, by word class.
_ENDINGS = {
    "NOUN": {"a": "Number=Sing", "at": "Number=Plur", "an": "Number=Dual"},
    "VERB": {"ish": "Tense=Pres", "em": "Tense=Past", "an": "Tense=Fut"},
    "ADJ": {"ul": "Degree=Pos", "ol": "Degree=Cmp"},
}
_MODIFIERS = {"DET": "det", "ADJ": "amod", "ADP": "case"}


def toy_layers(utterance: Utterance) -> dict[str, tuple[str, ...]]:
    """A clause is a subject, a verb, an object and places. A word's lemma has the first ending of its class."""
    tokens = utterance.tokens
    verb = next(n for n, token in enumerate(tokens, 1) if token.pos == "VERB")
    nominals = [n for n, token in enumerate(tokens, 1) if token.pos == "NOUN" or token.entity.startswith("B-")]
    roles = dict(zip(nominals, ["nsubj", "obj", *["obl"] * len(nominals)], strict=False)) | {len(tokens): "punct"}
    rows = []
    for n, (word, tag, _) in enumerate(tokens, 1):
        endings = _ENDINGS.get(tag, {"": "_"})
        ending = next(ending for ending in endings if word.endswith(ending))
        if tag in _MODIFIERS:
            arc = f"{min(head for head in nominals if head > n)}:{_MODIFIERS[tag]}"
        else:
            arc = "0:root" if n == verb else f"{verb}:{roles[n]}" if n in roles else f"{n - 1}:flat"
        rows.append((word.removesuffix(ending) + next(iter(endings)), tag, endings[ending], arc))
    return dict(zip(("lemma", "upos", "feats", "tree"), zip(*rows, strict=True), strict=True))
