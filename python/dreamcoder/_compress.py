"""Abstraction sleep by itself."""

from __future__ import annotations

import json
from collections.abc import Iterable
from typing import Any

from . import _native
from ._compiled import Compiled
from ._language import Language
from ._session import count, seconds, session


def compress(
    programs: Iterable[str],
    language: Language | str | None = None,
    *,
    inventions: int | None = None,
    max_arity: int = 3,
    time: float | None = None,
    threads: int | None = None,
    memory: int | None = None,
) -> dict[str, Any]:
    """Finds the library that makes `programs` smallest, as `dreamcoder compress --json` does.

    Args:
        programs: In the original's syntax, as in "(lambda (+ $0 1))".
        language: Keeps the programs well typed. Without it, any name is a primitive.
        inventions: The most to make; by default, as many as pay.
        max_arity: The most parameters of an invention.
        time: The seconds after which the best result so far is given.

    Returns:
        What the command prints: the `inventions`, each with a `name` and a `body`, the `programs`
        rewritten with them, their `size` before and after, and the `limit` that was met, if any.
    """
    if isinstance(programs, str):
        raise TypeError("expected a list of programs, not one string")
    count("max_arity", max_arity, least=0, most=16)
    limits = count("inventions", inventions, least=0), max_arity, seconds("time", time)
    compiled = Compiled(language or Language())
    with session(compiled, threads, memory) as context:
        return dict(json.loads(_native.compress(list(programs), compiled.native, *limits, context)))
