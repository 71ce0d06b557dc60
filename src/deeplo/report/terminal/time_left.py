"""The progress of `predict`: one line that is redrawn on a terminal, and now and then a line in a log."""

import sys
import time
from collections.abc import Iterable, Iterator
from datetime import timedelta

from deeplo.core.examples import Example, Prediction
from deeplo.core.task import Predict
from deeplo.formats.position import Position

QUIET_SECONDS = 3.0
_LONGEST_SECONDS_BETWEEN_LINES = 60


class TimeLeft:
    """Wraps `predict`. The examples read so far, over the share of the file that they fill, estimate their total."""

    def __init__(self, predict: Predict, position: Position) -> None:
        self._predict, self._position = predict, position
        self._began, self._next_line, self._width = time.monotonic(), QUIET_SECONDS, 0
        self._read = self._done = self._noted = 0
        self._first: tuple[float, int] | None = None  # when the first chunk, which pays for loading, was done; its size
        self._total: float | None = None

    def __call__(self, examples: Iterable[Example]) -> Iterator[Prediction]:
        for prediction in self._predict(self._counted(examples)):
            self._done += 1
            yield prediction

    def _counted(self, examples: Iterable[Example]) -> Iterator[Example]:
        for example in examples:
            if self._done > self._noted:  # the model reads on, so it has handed over all that it has finished
                self._noted = self._done
                self._show()
            self._read += 1
            if 0 < self._position.share < 1:  # some formats are read whole, and then nothing shows the total
                self._total = self._read / self._position.share
            yield example

    def _show(self) -> None:
        elapsed = time.monotonic() - self._began
        since, before = self._first = self._first or (elapsed, self._done)
        if elapsed < self._next_line or self._done == before:
            return
        line = f"Labelled {self._done:,}"
        if self._total is not None and self._total > self._done:
            left = timedelta(seconds=round((elapsed - since) / (self._done - before) * (self._total - self._done)))
            line += f" ({self._done / self._total:.0%}), about {left} left"
        if sys.stderr.isatty():
            self._next_line, self._width = elapsed + 0.5, max(self._width, len(line))
            print(f"\r{line:{self._width}}", end="", file=sys.stderr, flush=True)
        else:
            self._next_line = elapsed + min(elapsed, _LONGEST_SECONDS_BETWEEN_LINES)
            print(line, file=sys.stderr, flush=True)

    def close(self) -> None:
        if self._width:
            print(f"\r{'':{self._width}}\r", end="", file=sys.stderr, flush=True)
