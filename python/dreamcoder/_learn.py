"""The wake/sleep loop."""

from __future__ import annotations

import collections
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from . import _native
from ._compiled import Compiled, Manifest
from ._language import Language
from ._model import Model
from ._session import changes, count, seconds, session, warn_of_outdated
from ._task import Task, Tasks, from_native, gather, to_native

if TYPE_CHECKING:
    from distributed import Client


def learn(
    language: Language | str,
    tasks: Tasks | None = None,
    *,
    test: Tasks | None = None,
    time: float | None = None,
    iterations: int | None = None,
    steps: int | None = None,
    test_time: float | None = None,
    method: str | None = None,
    search: Literal["fast", "top-down"] | None = None,
    seed: int | None = None,
    batch: int | None = None,
    out: str | os.PathLike[str] | None = None,
    overwrite: bool = False,
    resume: bool = False,
    threads: int | None = None,
    memory: int | None = None,
    client: Client | None = None,
    progress: bool | None = None,
) -> Model:
    """Finds programs for `tasks`, grows a library from them, and trains a network.

    After Ctrl-C or an error, the finished cycles are in `out`, or else in a new folder under
    runs/, and the exception has the model so far as its attribute `model`.

    Args:
        language: A Language, or the name of a built-in one.
        tasks: Tasks, or a file of them. By default, those that a built-in language comes with.
        test: Tasks to try afterwards, for `Model.test` and the report.
        time: The seconds for all the learning; 45 unless cycles or steps are counted. It ends
            sooner once all tasks are solved and the library has settled.
        iterations: The wake/sleep cycles in all; 10 with `steps`.
        steps: The candidates for each search. The result then depends on the seed alone.
        test_time: The seconds for each test task; 0.5, or `steps`.
        method: "full", or an ablation as on the command line, such as "no-recognition".
        search: "top-down" is the paper's plain enumeration.
        seed: The source of all randomness; 0 by default.
        batch: The most tasks that one cycle searches for; 64 by default.
        out: A run folder, saved after every cycle.
        overwrite: Whether to replace a run in `out`.
        resume: Whether to go on with the run in `out`, which has the same tasks.
        threads: By default all cores, or one if there are primitives in Python.
        memory: The bytes to use in all.
        client: A Dask client, whose workers then do the searching.
        progress: Whether to show progress; by default, on a terminal and in a notebook.
    """
    if resume and (out is None or overwrite):
        raise ValueError("resume needs out, and excludes overwrite")
    if time is not None and steps is not None:
        raise ValueError("give time or steps, not both")
    time, test_time = seconds("time", time), seconds("test_time", test_time)
    iterations, steps = count("iterations", iterations), count("steps", steps)
    settings = changes(method=method, search=search, seed=seed, batch=count("batch", batch))

    folder = None if out is None else Path(out)
    is_stored = resume and folder is not None and (folder / "run.json").exists()
    compiled = Compiled(language, Manifest.read(folder) if folder and is_stored else None)
    sets = [[to_native(task, compiled) for task in one] for one in _sets(tasks, test, compiled)]
    if test_time is not None and not sets[1]:
        raise ValueError("test_time has no effect, since there are no test tasks")
    run = _native.Run(compiled.native, sets[0], sets[1], settings)
    with session(compiled, threads, memory, client, progress) as context:
        if folder is not None and resume:
            run.resume(os.fspath(folder), settings)
            warn_of_outdated(run.outdated())
        elif folder is not None:
            run.claim(os.fspath(folder), overwrite)
        model = Model._of(run, compiled, folder)
        try:
            run.learn(time, iterations, steps, test_time, context)
        except BaseException as error:
            vars(error)["model"] = model
            _keep(model, folder, compiled.name)
            raise
    return model


def _sets(tasks: Tasks | None, test: Tasks | None, language: Compiled) -> list[list[Task]]:
    sets: list[list[Task]] = [[], []]
    if tasks is None:
        sets = [list(map(from_native, one)) for one in language.native.bundled_tasks()]
    for position, given in enumerate((tasks, test)):
        if given is not None:
            sets[position] = gather(given, language)
        for name, uses in collections.Counter(task.name for task in sets[position]).items():
            if uses > 1:
                raise ValueError(f"{uses} tasks are called {name!r}: names must differ")
    if not sets[0]:
        raise ValueError("there are no tasks to learn from")
    return sets


def _keep(model: Model, folder: Path | None, name: str) -> None:
    """Makes sure that the finished cycles are on disk, and says where."""
    if not (cycles := len(model.cycles)):
        return
    try:
        if folder is None:
            folder = _native.new_folder(Path(name).name)
            model._run.save(os.fspath(folder), False, False)
        print(f"{folder} holds the run after cycle {cycles}", file=sys.stderr)
    except OSError as error:
        print(f"the run is only in the exception's attribute `model`: {error}", file=sys.stderr)
