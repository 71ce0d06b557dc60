"""Workers forked from a server that has imported torch once, since importing it in each would take minutes in all.

Commands that run as processes of their own, and the tests of `WorkerProcess`, still start workers as users get them.
"""

import multiprocessing
import os

_IMPORTED_ONCE = ["deeplo.runner.workers.worker", "deeplo.training.train", "sklearn.linear_model", "torch._dynamo"]


class ForkingContext:
    """Stands in for loky's context."""

    def __init__(self):
        self.context = multiprocessing.get_context("forkserver")
        self.context.set_forkserver_preload(_IMPORTED_ONCE)

    def Process(self, target, args, env):
        return self.context.Process(target=_in_environment, args=(env, target, *args))


def _in_environment(environment, target, *arguments):
    os.environ.clear()
    os.environ.update(environment)
    target(*arguments)
