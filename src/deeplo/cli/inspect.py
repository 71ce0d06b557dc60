"""`deeplo inspect`: what was read, and what looks wrong."""

import sys

from deeplo.api.inspecting import inspection_of
from deeplo.cli.command import Command, Outcome
from deeplo.core.errors import require
from deeplo.report.console import console_for
from deeplo.report.terminal.inspection import show_inspection


def run(command: Command) -> Outcome:
    require(not command.multirun, "inspect looks at one dataset at a time. Leave out -m.")
    inspection = inspection_of(command.arguments, command.config_dirs)
    show_inspection(inspection, console_for(sys.stdout))
    return Outcome(inspection.as_json())
