"""A comparison while it runs: a live table on a terminal, and in a log a line for each step."""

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
from deeplo.report.tables import number
from deeplo.report.writing.wording import metric_name


class LiveRanking:
    def __init__(self, messages: Messages) -> None:
        self.messages = messages
        self._live = Live(console=messages.console, transient=True, auto_refresh=False)
        self._is_live = messages.console.is_terminal
        self._logged: set[tuple[str, bool]] = set()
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
        elapsed = f"{duration(race.clock.spent)} of {duration(race.clock.budget)}"
        if not self._is_live:
            self._log(race, elapsed)
            return
        if (state := [(len(result.folds), result.stopped) for result in race.candidates]) != self._state:
            rows = [row for row in rows_of(race, race.candidates, race.eligible()) if row.folds]
            rows = [replace(row, state="leads") if row.state == WINNER else row for row in rows]
            shown = rows[: max(self.messages.console.height - 6, 3)]
            self._state, self._table = state, Group(candidates_table(shown, race.draw.task.primary).for_terminal())
        running = ", ".join(dict.fromkeys(result.name for result in race.running)) or "the winner, on all labels"
        self._draw(f"{elapsed}. Fitting {running}." + " Ctrl-C gives the answer so far." * bool(race.running))

    def _log(self, race: Race, elapsed: str) -> None:
        """Print a line when a candidate starts, when it has finished its first repeat, and when the race ends."""
        for candidate in race.candidates:
            if folds := race.scorer.whole_repeats(candidate):
                score = number(race.scorer.score(candidate, folds))
                line = f"{candidate.name} has {metric_name(race.draw.task.primary)} {score} on {len(folds)} folds"
            else:
                line = f"Trying {candidate.name}"
            self._say_once((candidate.name, bool(folds)), f"{elapsed}: {line}.")
        if not race.running:
            self._say_once(("", True), f"{elapsed}: Fitting the winner on all labels.")

    def _say_once(self, step: tuple[str, bool], line: str) -> None:
        if step not in self._logged:
            self._logged.add(step)
            self.messages.say(line)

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
