"""The sources of related data. Those that come together, as the treebanks of the UD sample do, are a collection."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from deeplo.core.examples import Example

COLLECTION = "collection"
"""The key in `Example.features` of the collection's name. The examples of the user's own files have none."""

NO_SHARED_LABEL = "No example of dataset.related has labels that train has. Give its labels the names that yours have."

Sources = Mapping[str, Sequence[Example]]


def by_collection(sources: Sources) -> Mapping[str | None, Sources]:
    """Group the sources, so that one collection neither crowds out another nor spoils what is learnt from it."""
    groups: defaultdict[str | None, dict[str, Sequence[Example]]] = defaultdict(dict)
    for name, source in sources.items():
        groups[source[0].features.get(COLLECTION) if source else None][name] = source
    return groups
