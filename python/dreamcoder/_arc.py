"""Solving ARC tasks."""

from __future__ import annotations

import json
import os
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from . import _native
from ._compiled import Compiled
from ._model import Model
from ._session import count, limit, session, warn

if TYPE_CHECKING:
    from distributed import Client

_DEFAULT_SECONDS = 10.0


@dataclass(frozen=True)
class ArcResult:
    """What came of some ARC tasks.

    Attributes:
        submission: In Kaggle's format, ready for `json.dump`.
        score: The figures of `dreamcoder arc --json`, such as `tasks` and `solved`.
        programs: For each task whose training pairs fit, by its id.
        problems: What is wrong with single files or tasks, which have guesses.
    """

    submission: dict[str, list[dict[str, list[list[int]]]]] = field(repr=False)
    score: dict[str, int | None]
    programs: dict[str, str] = field(repr=False)
    problems: list[str]


def arc(
    path: str | os.PathLike[str] | None = None,
    *,
    answers: str | os.PathLike[str] | None = None,
    model: Model | None = None,
    time: float | None = None,
    steps: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    memory: int | None = None,
    client: Client | None = None,
    progress: bool | None = None,
) -> ArcResult:
    """Solves ARC tasks, with two attempts at each test input, as `dreamcoder arc` does.

    After Ctrl-C or an error, the exception has a complete result as its attribute `result`.

    Args:
        path: A task's file, a folder of those, or Kaggle's file. By default, bundled examples.
        answers: Kaggle's file of test outputs, to score by.
        model: One of the language "arc". By default, the built-in one.
        time: The seconds for each task; 10 by default.

    The other options are as for `Model.solve_all`.
    """
    language = Compiled("arc") if model is None else model._language
    if language.base != "arc":
        raise ValueError(f"the model is of the language {language.name}, and not of arc")
    files = [None if file is None else os.fspath(file) for file in (path, answers)]
    effort, results = limit(time, steps, _DEFAULT_SECONDS), list[ArcResult]()
    count("seed", seed, least=0)

    run = None if model is None else model._run

    def keep(text: str) -> None:
        results.append(ArcResult(**json.loads(text)))

    with session(language, threads, memory, client, progress) as context:
        try:
            _native.arc(files, language.native, run, effort, seed, context, keep)
        except BaseException as error:
            vars(error)["result"] = results[0] if results else None
            raise
    for problem in results[0].problems:
        warn(problem)
    return results[0]
