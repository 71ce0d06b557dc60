"""What a run on icons shows besides its scores: how well the set covers the text, and some predictions."""

import base64
import os
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from deeplo.core.events import Listing
from deeplo.core.examples import Example
from deeplo.core.model import Model
from deeplo.resources.icons import is_icon
from deeplo.tasks.language_modelling.forecast import as_forecast
from deeplo.tasks.language_modelling.icons import PLAIN_WORDS, IconModelling

_SAMPLES, _SUGGESTED, _COMMONEST = 8, 5, 10
_LONGEST_PREFIX = 6
_IMAGE_TYPES = {".svg": "svg+xml", ".png": "png", ".jpg": "jpeg", ".jpeg": "jpeg", ".gif": "gif", ".webp": "webp"}
_LARGEST_PICTURE = 500_000  # bytes


def icon_coverage(task: IconModelling, train: Sequence[Example]) -> list[Listing]:
    """Tabulate how well the icons cover the text, and list the commonest so that a misleading synonym shows."""
    used = Counter(item for example in train for item in example.input if is_icon(item))
    missing = Counter(word for example in train for word in example.features[PLAIN_WORDS])
    rows: list[list[str | float]] = [
        ["icons in the set", len(task.icons)],
        ["icons that some word leads to", len(task.index.distinct)],
        ["icons in the training text", len(used)],
        ["different words without an icon", len(missing)],
        ["share of items that are icons", used.total() / (used.total() + missing.total())],
    ]
    commonest = ", ".join(word for word, _ in missing.most_common(_COMMONEST))
    caption = f"Commonest words without an icon: {commonest}." * bool(missing)
    terms = task.index.by_term.items()
    matches: list[list[str | float]] = [
        [task.index.label(item), ", ".join(" ".join(term) for term, icon in terms if icon.item == item), count]
        for item, count in used.most_common(_COMMONEST)
    ]
    return [
        Listing("Icon coverage", ["", "value"], rows, caption),
        Listing("Commonest icons", ["icon", "stands for", "count"], matches),
    ]


def sample_predictions(
    task: IconModelling, model: Model, scored: Sequence[Example], files: Mapping[str, Path | str]
) -> Listing:
    """Show the predictions for evenly spaced texts, each cut before an icon near its start."""
    texts = [example.input[: _LONGEST_PREFIX + 1] for example in scored[:: len(scored) // _SAMPLES + 1]]
    cuts = [(text, places[-1]) for text in texts if (places := [n for n, item in enumerate(text) if is_icon(item)])]
    forecasts = model.predict([Example("", "", text[:at]) for text, at in cuts])
    label, rows = task.index.label, []
    pictures: dict[str, str] = {}
    for (text, at), made in zip(cuts, forecasts, strict=True):
        shown = [text[at], *(item for item, _ in as_forecast(made).top(_SUGGESTED))]
        rows.append([" · ".join(map(label, text[:at])), *map(label, shown)])
        pictures |= {label(item): _embedded(files.get(task.index.by_item[item].id, "")) for item in shown}
    header = ["so far", "came next", *map(str, range(1, _SUGGESTED + 1))][: max(map(len, rows), default=0)]
    caption = "The likeliest icons, from the first."
    return Listing(
        "Sample predictions", header, rows, caption, {key: picture for key, picture in pictures.items() if picture}
    )


def _embedded(picture: Path | str) -> str:
    if isinstance(picture, str):
        return picture
    kind = _IMAGE_TYPES.get(picture.suffix.lower())
    if kind and os.access(picture, os.R_OK) and picture.stat().st_size <= _LARGEST_PICTURE:
        return f"data:image/{kind};base64,{base64.b64encode(picture.read_bytes()).decode()}"
    return ""
