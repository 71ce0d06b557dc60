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
        self._read = self._done = 0
        self._total: float | None = None

    def __call__(self, examples: Iterable[Example]) -> Iterator[Prediction]:
        for prediction in self._predict(self._counted(examples)):
            self._done += 1
            # The model works in chunks, so the count is up to date only when it has handed over all that it has.
            if self._done == self._read or self._done % 64 == 0:
                self._show()
            yield prediction

    def _counted(self, examples: Iterable[Example]) -> Iterator[Example]:
        for example in examples:
            self._read += 1
            if 0 < self._position.share < 1:  # some formats are read whole, and then nothing shows the total
                self._total = self._read / self._position.share
            yield example
        self._total = self._read

    def _show(self) -> None:
        if (elapsed := time.monotonic() - self._began) < self._next_line:
            return
        line = f"Labelled {self._done:,}"
        if self._total is not None and self._total > self._done:
            left = timedelta(seconds=round(elapsed * (self._total / self._done - 1)))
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
