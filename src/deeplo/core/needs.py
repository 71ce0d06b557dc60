"""The names that deeplo's own learners look for in `have` and in `Data.resources`. A new resource needs no entry."""

from collections.abc import Iterable

POOL = "pool"
VECTORS = "vectors"
ANNOTATOR = "annotator"

IMAGES = "images"
"""Examples come with pictures."""

ICONS = "icons"
"""Texts are turned into the icons of a set."""

NOISY = "noisy"
"""The resource that holds examples with unreliable labels. Those that are also clean show how unreliable."""

GAZETTEER = "gazetteers"
"""The resource that holds a `Gazetteer`."""

PARALLEL = "parallel"
"""The resource that holds real pairs from another domain."""

SYNTHETIC = "synthetic"
"""The resource that holds pairs whose inputs a machine made up."""

TARGET_TEXT = "target_text"
"""There is text in the labels' language. The resource holds the lines of the user's file."""

TARGET_SENTENCES = "target text"
"""The resource that holds such text in translation, as unlabelled examples with their pictures.

It is also that corpus's role, which `inspect` shows. A learner needs `TARGET_TEXT`, and reads `target_examples`.
"""

DICTIONARY = "dictionary"
"""The resource that pairs words of the main text with their matches in the auxiliary one."""

TEST_DICTIONARY = "test_dictionary"
"""The resource that holds more such pairs, only to measure on."""

RELATED = "related"
"""The resource that maps the name of each related language or domain to its labelled examples."""

BORROWING = "borrowing"
"""`strategy=transfer` asks the model to use the `RELATED` resource itself. One that can names it in its offers."""

ADAPTATION = "adaptation"
"""The resource by which `strategy=adapt_encoder` asks the model to adapt its encoder. It holds an `Adaptation`."""

LABEL_DESCRIPTIONS = "label_descriptions"
"""The resource that holds pairs of a class and a text that describes it."""

AUXILIARY = "auxiliary"
"""The name of an auxiliary target that the user has not named, and what a learner needs if any would do."""


def auxiliary_target(name: str, task: str | None) -> str:
    """How `have` tells of an auxiliary target. Without a task, it has the main one."""
    return f"{AUXILIARY}:{name}:{task or ''}"


def auxiliary_tasks(have: Iterable[str]) -> dict[str, str]:
    """The name of each auxiliary target's task, by target; empty for the main task."""
    targets = (auxiliary_target(AUXILIARY, None) if each == AUXILIARY else each for each in have)
    split = (each.partition(":")[2].rpartition(":") for each in targets if each.startswith(f"{AUXILIARY}:"))
    return {name: task for name, _, task in split}
