"""What looks wrong in a dataset, though it can be read."""

from collections.abc import Mapping

from deeplo.data.errors import Notice
from deeplo.data.examples import Corpus

# Short sentences such as "Thanks ." recur in any corpus; more overlap than this suggests a mistake.
NOTABLE_OVERLAP = 0.1


def overlap(train: Corpus, scored: Corpus) -> int:
    """How many scored examples are duplicates of training examples."""
    groups = {example.group for example in train.examples}
    return sum(example.group in groups for example in scored.examples)


def problems(corpora: Mapping[str, Corpus]) -> list[Notice]:
    notices = [notice for corpus in corpora.values() for notice in corpus.notices]
    for split in ("dev", "test"):
        if split in corpora:
            repeated, total = overlap(corpora["train"], corpora[split]), len(corpora[split].examples)
            if repeated > NOTABLE_OVERLAP * total:
                message = f"{repeated:,} of {total:,} {split} examples also stand in train, which flatters the scores."
                notices.append(Notice(message))
    return notices
