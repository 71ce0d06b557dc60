"""Times the grouping of near-duplicates, and fails if 100,000 texts take over 12 times as long as 10,000.

Words follow Zipf's law, and a tenth of the texts are changed copies. With `--datasets NAME ...`, it counts instead
what is merged in named datasets.
"""

import argparse
import random
import time
from collections import Counter
from itertools import accumulate

from deeplo.config.build import instantiate, typed
from deeplo.config.compose import Configs
from deeplo.core.examples import as_string
from deeplo.core.text.near_duplicates import NearDuplicates
from deeplo.datasets.dataset import SPLITS
from deeplo.datasets.grouping import grouping_among
from deeplo.runner.plan import compose_all, split_overrides
from deeplo.tasks import task_named

MOST_TIMES_AS_LONG = 12


def texts(count: int) -> list[str]:
    rng = random.Random(0)
    words = ["".join(rng.choices("aeioukmnprst", k=rng.randint(2, 9))) for _ in range(50_000)]
    weights = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))
    made: dict[str, None] = {}
    while len(made) < count:
        text = rng.choices(words, cum_weights=weights, k=rng.randint(5, 30))
        made[" ".join(text)] = None
        if rng.random() < 1 / 9:
            text[rng.randrange(len(text))] = rng.choice(words)
            made[" ".join(text).title()] = None
    return list(made)[:count]


def seconds(count: int) -> float:
    """The least processor time of three tries. Each covers 100,000 texts, so that both sizes meet the same noise."""
    given, repeats, times = texts(count), 100_000 // count, []
    for _ in range(3):
        started = time.process_time()
        for _ in range(repeats):
            merged = count - len(set(NearDuplicates(given).family))
        times.append((time.process_time() - started) / repeats)
    print(f"{count:,} texts: {min(times):.2f} s, {merged:,} merged", flush=True)
    return min(times)


def count_merged(name: str) -> None:
    """`name` may go on with further keys, as in `ud dataset.language=wolof`."""
    configs = Configs([])
    ((_, composed),) = compose_all(split_overrides(f"dataset={name}".split(), False, configs)[0], configs)
    dataset = instantiate(typed(composed.config["dataset"], "dataset"), "dataset")
    corpora = dataset.load(task := task_named(dataset.tasks()[0]))
    examples = [each for split in SPLITS if split in corpora for each in corpora[split].examples]
    grouping = grouping_among(examples, task)
    sizes = Counter(grouping.families.family)
    distinct = len({as_string(each.input) for each in examples})
    in_train = {each.group for each in grouping.apply(corpora["train"].examples)}
    test = grouping.apply(corpora["test"].examples) if "test" in corpora else ()
    shared = f"{sum(each.group in in_train for each in test):,} of {len(test):,}" if test else ""
    print(f"| `{name}` | {distinct:,} | {distinct - len(sizes):,} | {max(sizes.values()):,} | {shared} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--datasets", nargs="+", default=[], metavar="NAME")
    if names := parser.parse_args().datasets:
        for name in names:
            count_merged(name)
        return
    small, large = seconds(10_000), seconds(100_000)
    print(f"Ten times the texts take {large / small:.1f} times as long.")
    raise SystemExit(large > MOST_TIMES_AS_LONG * small)


if __name__ == "__main__":
    main()
