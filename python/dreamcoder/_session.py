"""What all long calls share: their limits, progress, cluster and warnings."""

from __future__ import annotations

import contextlib
import json
import math
import operator
import sys
import traceback
import types
import warnings
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from . import _notebook
from ._compiled import Compiled

if TYPE_CHECKING:
    from distributed import Client

_LEAST_MEMORY = 64_000_000
#: For each of the user's functions: whether it has worked, and its first exception.
Tallies = list[tuple[str, bool, str | None]]


class DreamcoderWarning(UserWarning):
    """Something that kept tasks from being solved, such as a primitive that always raises."""


@contextlib.contextmanager
def session(
    language: Compiled,
    threads: int | None = None,
    memory: int | None = None,
    client: Client | None = None,
    progress: bool | None = False,
) -> Iterator[object]:
    """Gives what the native half takes as its context, and warns afterwards."""
    is_notebook = _notebook.is_active()
    is_shown = (is_notebook or sys.stderr.isatty()) if progress is None else progress
    # Threads that call Python only wait for each other.
    is_python = any(member.kind == "function" for member in language.members.values())
    context = types.SimpleNamespace(
        threads=count("threads", threads, most=1024) or (1 if is_python else None),
        memory=count("memory", memory, least=_LEAST_MEMORY),
        is_printing=is_shown and not is_notebook,
        bar=_notebook.Bar() if is_shown and is_notebook else None,
        transport=None,
    )
    remote: Tallies = []
    with contextlib.ExitStack() as stack:
        if client is not None:
            from ._cluster import Transport

            context.transport = stack.enter_context(Transport(client, language, remote))
        yield context
    warn_of_failures(remote + tallies(language))
    if context.transport is not None and context.transport.lost:
        warn(f"{context.transport.lost} searches were given up, as they kept killing their workers")


def tallies(language: Compiled) -> Tallies:
    return [
        (name, has_worked, None if error is None else _describe(error))
        for name, has_worked, error in language.native.tallies()
    ]


def warn_of_failures(found: Tallies) -> None:
    working = {name for name, has_worked, _ in found if has_worked}
    errors = {name: error for name, _, error in found[::-1] if error and name not in working}
    for name, error in sorted(errors.items()):
        warn(f"{name if ' ' in name else f'`{name}`'} always failed, first with {error}")


def warn_of_outdated(names: list[str]) -> None:
    if names:
        warn(f"the language or the tasks have changed: stored programs no longer fit {names[:5]}")


def warn(message: str) -> None:
    """Warns at the line that called into the package."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__name__", "").startswith(
        (f"{__package__}.", "contextlib")
    ):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, DreamcoderWarning, stacklevel=level)


def seconds(name: str, value: float | None) -> float | None:
    if value is not None and not (isinstance(value, (int, float)) and 0 < value < math.inf):
        raise ValueError(f"{name} must be a number of seconds above zero, not {value!r}")
    return value


def count(name: str, value: int | None, least: int = 1, most: int = 2**63) -> int | None:
    if value is not None and not (hasattr(value, "__index__") and least <= value <= most):
        bound = f"at least {least}" if most == 2**63 else f"from {least} to {most}"
        raise ValueError(f"{name} must be a whole number, {bound}, not {value!r}")
    return None if value is None else operator.index(value)


def limit(time: float | None, steps: int | None, default: float) -> tuple[float, int | None]:
    """The seconds for one search, or else its steps."""
    if time is not None and steps is not None:
        raise ValueError("give time or steps, not both")
    return seconds("time", time) or default, count("steps", steps)


def changes(**settings: Any) -> str:
    """Those `settings` that are given, as paths into those of a run."""
    count("seed", settings.get("seed"), least=0)
    given = [(f"/{name}", value) for name, value in settings.items() if value is not None]
    return json.dumps(given, default=operator.index)


def _describe(error: BaseException) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    place = f" ({frames[-1].filename}, line {frames[-1].lineno})" if frames else ""
    return f"{type(error).__name__}: {error}{place}"
