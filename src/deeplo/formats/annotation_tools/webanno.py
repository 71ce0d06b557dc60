"""WebAnno TSV 3, which WebAnno and INCEpTION export: a row for each token, and a column for each layer's feature."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

from deeplo.core.errors import InputError, Notice, nearest_choices
from deeplo.core.read_options import ReadOptions
from deeplo.formats.annotation_tools.annotated_text import AnnotatedText, Token, without_spaces
from deeplo.formats.annotation_tools.offsets import Counting, RawSpan, utf16_length
from deeplo.formats.annotation_tools.records import LABEL_KEY, files_in, several
from deeplo.formats.annotation_tools.settling import Draft, Reading, Tally, settle
from deeplo.formats.annotation_tools.webanno_rows import Feature, Row, read_rows, unescaped
from deeplo.formats.text_file import TextFile

_SPAN_FEATURES = ("NamedEntity.value",)
_WORD_FEATURES = ("POS.coarseValue", "POS.PosValue")
_NOT_SPANS = ("POS", "Lemma", "MorphologicalFeatures", "Stem", "SurfaceForm")


def read_webanno(path: Path, options: ReadOptions, bio: bool = True, labelled: bool = True) -> Reading:
    """Read each sentence as a text. A document lists only the layers it uses, and is unlabelled without ours."""
    files = files_in(path, ".tsv") if path.is_dir() else [path]
    documents = [(file, *read_rows(TextFile(file, options.encoding))) for file in files]
    has_values: dict[Feature, bool] = {}
    for _, features, rows in documents:
        for feature in features:
            is_filled = any(label for row in rows for label, _ in row.values(feature))
            has_values[feature] = has_values.get(feature) or is_filled
    chosen = _chosen(has_values, options.label_column, bio, path) if labelled else None
    is_named_by_layer = not any(filled for feature, filled in has_values.items() if str(feature) == chosen)
    drafts = []
    for file, features, rows in documents:
        found = next((feature for feature in features if str(feature) == chosen), None)
        drafts += [_draft(passage, found, is_named_by_layer, file) for passage in _passages(rows, found)]
    tally = Tally()
    texts = settle(drafts, Counting.CODE_POINTS, tally)
    had_choice = chosen and options.label_column is None and len({feature.layer for feature in has_values}) > 1
    notices = [Notice(f"The labels are those of {chosen}. {LABEL_KEY} chooses others.", path)] if had_choice else []
    return texts, notices + tally.notices()


def _chosen(has_values: dict[Feature, bool], given: int | str | None, bio: bool, path: Path) -> str | None:
    """Choose the feature that the user named, or else the standard one for the task, or the only one with values."""
    features = list(has_values)
    if given is not None:
        name = str(given).casefold()
        names = {f: (str(f), f.layer, f.name, str(f.column)) for f in features}
        if not (features := [f for f in features if name in map(str.casefold, names[f])]):
            choices = nearest_choices(str(given), map(str, has_values))
            raise InputError(f"{LABEL_KEY}={given} is no layer or feature here. {choices}", path, key=LABEL_KEY)
    elif bio and features and not (features := [f for f in features if f.layer not in _NOT_SPANS]):
        message = f"No layer here has entities, only {', '.join(map(str, has_values))}. Name one with {LABEL_KEY}."
        raise InputError(message, path, key=LABEL_KEY)
    filled = list(dict.fromkeys(str(feature) for feature in features if has_values[feature]))
    standard = _SPAN_FEATURES if bio else _WORD_FEATURES
    choices_left = [name for name in standard if name in filled][:1] or filled
    # Without any values, the features of a layer are all alike.
    choices_left = choices_left or list({feature.layer: str(feature) for feature in features}.values())
    if len(choices_left) > 1:
        raise several(choices_left, "labels", LABEL_KEY, path)
    return choices_left[0] if choices_left else None


def _passages(rows: Sequence[Row], feature: Feature | None) -> Iterator[list[Row]]:
    """Yield the rows of each sentence. Sentences that share a span stay together."""
    passage: list[Row] = []
    open_ids: set[str] = set()
    for _, group in groupby(rows, key=lambda row: row.sentence):
        sentence = list(group)
        ids = {id_ for row in sentence for _, id_ in (row.values(feature) if feature else ()) if id_}
        if passage and not (ids & open_ids and sentence[0].start >= passage[-1].end):
            yield passage
            passage = []
        passage += sentence
        open_ids = ids
    if passage:
        yield passage


def _draft(rows: Sequence[Row], feature: Feature | None, is_named_by_layer: bool, path: Path) -> Draft:
    """Rebuild the text from the tokens. A space stands for any gap between them."""
    text = ""
    tokens: list[Token] = []
    spans: dict[object, RawSpan] = {}
    token = None
    for row in rows:
        if not row.is_part:
            text += " " if token and row.start != token.end else ""
            # WebAnno 3.2 and earlier escape tokens; later versions do not.
            word = row.word if utf16_length(row.word) == row.end - row.start else unescaped(row.word)
            tokens.append((len(text), len(text) + len(word)))
            text, token = text + word, row
        start, end = _part(row, token, text, tokens, path) if row.is_part else tokens[-1]
        for number, (label, id_) in enumerate(row.values(feature) if feature else ()):
            label = feature.layer if feature and is_named_by_layer else label
            span = spans.setdefault(id_ or (row.line, number), RawSpan(start, end, label, row.line))
            # A span that starts or ends inside a token is on the row of that part alone.
            spans[id_ or (row.line, number)] = span._replace(start=min(span.start, start), end=max(span.end, end))
    annotations = [list(spans.values())] if feature else []
    tokens = [trimmed for place in tokens if (trimmed := without_spaces(text, *place))]
    return Draft(AnnotatedText(text, None, path, rows[0].line, tokens), annotations)


def _part(row: Row, token: Row | None, text: str, tokens: Sequence[Token], path: Path) -> Token:
    """Return the offsets in the rebuilt text of a row such as 1-3.1, which is a part of the token above it."""
    if token and token.start <= row.start <= row.end:
        offset = tokens[-1][0]
        positions = Counting.UTF16.positions(text[offset:])
        if row.end - token.start < len(positions):
            start, end = positions[row.start - token.start], positions[row.end - token.start]
            if start is not None and end is not None:
                return offset + start, offset + end
    raise InputError("This part of a token lies outside the token above it. Correct its offsets.", path, row.line)
