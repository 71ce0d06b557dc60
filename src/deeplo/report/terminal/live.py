"""A comparison while it runs: a live table on a terminal, and in a log the same table now and then."""

import math
from dataclasses import replace

from rich.console import Group
from rich.live import Live
from rich.text import Text

from deeplo.compare.answer import WINNER
from deeplo.compare.findings import rows_of
from deeplo.compare.race import Race
from deeplo.core.errors import Notice
from deeplo.core.events import Event, Progress
from deeplo.report.comparison import candidates_table, duration
from deeplo.report.console import Messages

_FIRST_IN_A_LOG = 4  # seconds


class LiveRanking:
    def __init__(self, messages: Messages) -> None:
        self.messages = messages
        self._live = Live(console=messages.console, transient=True, auto_refresh=False)
        self._is_live = messages.console.is_terminal
        self._next_in_log: float = _FIRST_IN_A_LOG
        self._state: object = None
        self._table: Group = Group()
        self._stage = ""

    def __enter__(self) -> "LiveRanking":
        if self._is_live:
            self._live.start()
        return self

    def __exit__(self, *details: object) -> None:
        if self._is_live:
            self._live.stop()

    def show(self, race: Race) -> None:
        spent = race.clock.spent
        if not self._is_live and (spent < self._next_in_log or not any(result.folds for result in race.candidates)):
            return
        if (state := [(len(result.folds), result.stopped) for result in race.candidates]) != self._state:
            rows = [row for row in rows_of(race, race.candidates, race.eligible()) if row.folds or not self._is_live]
            rows = [replace(row, state="leads") if row.state == WINNER else row for row in rows]
            shown = rows[: max(self.messages.console.height - 6, 3)] if self._is_live else rows
            self._state, self._table = state, Group(candidates_table(shown, race.draw.task.primary).for_terminal())
        running = ", ".join(dict.fromkeys(result.name for result in race.running)) or "the winner, on all labels"
        status = f"{duration(spent)} of {duration(race.clock.budget)}. Fitting {running}."
        if self._is_live:
            self._draw(status + " Ctrl-C gives the answer so far." * bool(race.running))
        else:
            self._next_in_log = 3 * spent if race.running else math.inf
            self.messages.console.print(Group(Text(), self._table, Text(status)))

    def receive(self, event: Event) -> None:
        """Show the progress of a download."""
        if isinstance(event, Notice):
            self.messages.say(str(event))
        elif isinstance(event, Progress) and self._is_live:
            self._draw(f"The clock is stopped for {event.stage} {event.done:,} of {event.total or 0:,}")
        elif isinstance(event, Progress) and (stage := event.stage.partition(",")[0].partition(":")[0]) != self._stage:
            self._stage = stage
            self.messages.say(f"The clock is stopped for {stage}. pretrained=false does without.")

    def _draw(self, status: str) -> None:
        self._live.update(Group(self._table, Text(status, style="dim")), refresh=True)
