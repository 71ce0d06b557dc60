"""Which example each annotator gets next."""

import time
from collections.abc import Container, Iterable
from itertools import chain

from deeplo.core.learner import seeded
from deeplo.labelling.live.journal import Journal
from deeplo.strategies.active.questions import Question

_LEASE_SECONDS = 900
_CANDIDATES = 2_000  # that each refit ranks


class Dealer:
    """Sets a share of the pool aside by lot, and deals it in the order of the lots. The model picks from the rest.

    Since the model never takes from that share, what has been dealt of it is a simple random sample of the pool's
    rows. The examples that go to two annotators are a part of it, so both answer without a guess. A lot
    depends only on the input and the seed, so a restart continues the same sample.
    """

    def __init__(self, journal: Journal, at_random: float, overlap: float, seed: int) -> None:
        self.journal, self.seed, self.share = journal, seed, max(at_random, overlap)
        first, second = (seeded(seed, purpose).getrandbits(64) | 1 for purpose in ("sample", "overlap"))
        self._multiplier = first
        lots = {key: self._best_lot(key) for key in journal.sources.places}
        in_order = sorted(lots, key=lots.__getitem__)
        self.sample = dict.fromkeys(key for key in in_order if lots[key] < self.share)
        self._rest = in_order[len(self.sample) :]
        self._twice = {key for key in self.sample if _lot(key, second) * self.share < overlap}
        self._leases: dict[tuple[str, str], tuple[str, float]] = {}

    def deal(self, annotator: str, tab: str, ranked: Iterable[str], in_batches: Container[str]) -> str | None:
        """Return the key of the example for one tab, which keeps it until it is answered, skipped or long forgotten.

        The examples of the annotator's other tabs come last, since those tabs may have been closed.
        """
        now, journal = time.monotonic(), self.journal
        last = self._leases.pop((annotator, tab), None)
        own = last[:1] if last else ()
        taken = {key: holder for (holder, _), (key, until) in self._leases.items() if until > now}
        skipped = set(journal.skips[annotator].values())
        seconds = (key for key in journal.answers if key in self._twice)
        turn = len(journal.undoable[annotator])
        is_random_turn = int((turn + 1) * self.share) > int(turn * self.share)
        fresh = chain(self.sample, ranked) if is_random_turn else chain(ranked, self.sample)
        free = (key for key in chain(own, seconds, fresh, self._rest) if key not in taken)
        for key in chain(free, (key for key in (*own, *taken) if taken.get(key) == annotator)):
            if self._is_open(key, annotator) and not (key in skipped or key in in_batches):
                self.lend(key, annotator, tab)
                return key
        return None

    def lend(self, key: str, annotator: str, tab: str) -> None:
        self._leases[annotator, tab] = key, time.monotonic() + _LEASE_SECONDS

    def candidates(self) -> list[Question]:
        """Draw the examples for a refit to rank. Each has its key as its id."""
        journal = self.journal
        rng = seeded(self.seed, f"candidates {journal.version}")
        skipped = {key for own in journal.skips.values() for key in own.values()}
        drawn = rng.sample(self._rest, min(len(self._rest), _CANDIDATES + len(journal.answers)))
        keys = [key for key in drawn if key not in journal.labels and key not in skipped][:_CANDIDATES]
        return self._questions(keys)

    def first_candidates(self) -> list[Question]:
        """Return examples to cluster. Answers do not change them, so that each cluster is asked about once."""
        return self._questions(self._rest[:_CANDIDATES])

    def weights(self) -> dict[str, float]:
        """Weight each labelled example of the sample by its rows, divided by its chance to be drawn by now.

        An input in c rows has been drawn with chance 1 − (1 − t)^c, where t is the last lot dealt (Horvitz and
        Thompson 1952).
        """
        rows = {key: self._rows(key) for key in self.journal.sample()}
        reached = max(map(self._best_lot, rows), default=0) or 1
        return {key: count * reached / (1 - (1 - reached) ** count) for key, count in rows.items()}

    def _questions(self, keys: Iterable[str]) -> list[Question]:
        sources, examples = self.journal.sources, filter(None, map(self.journal.example, keys))
        return [Question([each], sources.task.cost(each), sources.copies[each.id]) for each in examples]

    def _rows(self, key: str) -> int:
        return self.journal.sources.copies[key] + (key not in self.journal.sources.places)

    def _best_lot(self, key: str) -> float:
        """Return the lowest of the lots of an input's rows, as the lowest of that many uniform draws."""
        return 1 - (1 - _lot(key, self._multiplier)) ** (1 / self._rows(key))

    def _is_open(self, key: str, annotator: str) -> bool:
        if key not in self.journal.labels:
            return key in self.journal.sources.places
        if key not in self._twice:
            return False
        opinions = self.journal.opinions(key)
        return len(opinions) == 1 and annotator not in opinions


def _lot(key: str, multiplier: int) -> float:
    """Turn a key into a number from 0 to 1, by multiplicative hashing."""
    return int(key, 16) * multiplier % 2**64 / 2**64
