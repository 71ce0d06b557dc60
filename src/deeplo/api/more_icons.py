"""Opening a model of icons, perhaps with icons that it was not trained with."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from deeplo.core.errors import InputError, Notice
from deeplo.core.model import Model
from deeplo.resources.icon_table import read_icons
from deeplo.resources.icons import some_of
from deeplo.tasks.language_modelling.icons import IconModelling


def icon_task(
    settings: Mapping[str, Any], model: Model, k: int | None, path: Path | None
) -> tuple[IconModelling, list[Notice]]:
    """Restore the task so that it suggests `k` icons, and give the task and the model the further ones in `path`."""
    task = IconModelling.restored(settings if k is None else {**settings, "k": k})
    if path is None:
        return task, []
    more = read_icons(path)
    grown = task.with_more(more.icons, path)
    if not hasattr(model, "take_icons"):
        raise InputError("This model cannot take new icons. Train again with them, or with model=icon_lstm.", path)
    suggested, notices = model.take_icons(grown.index), list(more.notices)
    if lost := [icon.name for icon in grown.icons[len(task.icons) :] if icon.item not in suggested]:
        advice = "Each needs a term of its own with a known word, and a model whose unseen_weight is above 0."
        notices.append(Notice(f"New icons that will never be suggested: {some_of(lost)}. {advice}", path))
    return grown, notices
