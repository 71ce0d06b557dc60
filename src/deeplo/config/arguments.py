"""The shape of one `key=value` word."""

import re

from deeplo.core.errors import InputError, quoted

_ARGUMENT = re.compile(r"(\+\+|\+|)([\w./@-]+)=(.*)", re.DOTALL | re.ASCII)


def split_argument(argument: str) -> tuple[str, str, str]:
    """Return the argument's `+` prefix, its key and its value."""
    if (parts := _ARGUMENT.fullmatch(argument)) is None:
        raise InputError(
            f"{quoted(argument)} is not key=value. Put double quotes around a whole argument that holds spaces."
        )
    return parts[1], parts[2], parts[3]
