"""What an example and a label are, how they are read and written, and how they are scored."""

from deeplo.core.registry import Registry
from deeplo.core.task import Task

TASKS = Registry[Task](__name__, "name", "task")


def task_named(name: str) -> Task:
    return TASKS[name]()
