"""How far the readers have got in a file, from which `predict` estimates the time that is left."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")

_EVERY = 16  # lines, since asking a file for its position is a system call


@dataclass
class Position:
    """`share` is the part of the file that lies behind whichever reader took a line or a row of it last."""

    path: Path
    share: float = 0.0


_followed: ContextVar[Position | None] = ContextVar("followed", default=None)


@contextmanager
def following(path: Path) -> Iterator[Position]:
    token = _followed.set(position := Position(path))
    try:
        yield position
    finally:
        _followed.reset(token)


def reporting(items: Iterable[T], path: Path, share: Callable[[int], float]) -> Iterator[T]:
    """Pass on a file's lines or rows. If it is followed, `share` turns the count so far into the position."""
    if (position := _followed.get()) is None or position.path != path:
        yield from items
        return
    for count, item in enumerate(items, 1):
        if count < _EVERY or count % _EVERY == 0:
            position.share = share(count)
        yield item
