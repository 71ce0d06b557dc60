"""A model for the workers of `predict`. It repeats its input, and gives its process's number as its one class."""

import os
import time

from deeplo import InputError, Prediction


def echo(examples):
    time.sleep(0.002)
    return [Prediction(example.input, 1.0, (str(os.getpid()),)) for example in examples]


def loaded_echo(failure=None, mark=None):
    def fail(examples):
        mark.touch()
        if failure == "crash":
            os._exit(9)
        raise InputError("No.")

    return fail if failure else echo
