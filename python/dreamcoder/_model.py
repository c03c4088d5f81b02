"""What was learned, and solving tasks with it."""

from __future__ import annotations

import functools
import json
import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from . import _native, _notebook
from ._compiled import Compiled, Manifest
from ._language import Language
from ._session import changes, limit, session, tallies, warn, warn_of_failures, warn_of_outdated
from ._solution import Invention, Library, Solution
from ._task import Task, Tasks, gather, to_native

if TYPE_CHECKING:
    from distributed import Client

_DEFAULT_SECONDS = 5.0


@dataclass(frozen=True)
class Attempt:
    """What came of one task.

    Attributes:
        name: That of the task.
        solution: None if it is unsolved.
        reason: Why it is unsolved.
        is_correct: Whether all held-out outputs match; None if there are none.
        steps: The candidates tried, up to the first solution. A stored run does not have them.
        seconds: The time of the search, likewise.
    """

    name: str
    solution: Solution | None
    reason: str | None
    is_correct: bool | None
    steps: int | None
    seconds: float | None


class Model:
    """A language with a library, its weights and a network. `learn` and `load` make one.

    `Model(language)` has learned nothing.
    """

    def __init__(self, language: Language | str) -> None:
        self._language = Compiled(language)
        self._run = _native.Run(self._language.native, [], [], changes())
        self._folder: Path | None = None

    @classmethod
    def _of(cls, run: _native.Run, language: Compiled, folder: Path | None) -> Model:
        model = cls.__new__(cls)
        model._run, model._language, model._folder = run, language, folder and folder.resolve()
        return model

    @functools.cached_property
    def library(self) -> Library:
        """The inventions."""
        return Library(Invention(*entry, self._language) for entry in self._run.inventions())

    @property
    def solutions(self) -> dict[str, Solution]:
        """The best program of each solved training task, by name."""
        return {one.name: one.solution for one in self.train if one.solution is not None}

    @property
    def train(self) -> list[Attempt]:
        """What came of each training task."""
        return list(self._results[0])

    @property
    def test(self) -> list[Attempt]:
        """What came of each test task that `learn` was given."""
        return list(self._results[1])

    @property
    def cycles(self) -> list[dict[str, Any]]:
        """The record of each wake/sleep cycle, as run.json has it."""
        return list(json.loads(self._run.cycles()))

    def solve(
        self,
        task: Task,
        *,
        time: float | None = None,
        steps: int | None = None,
        seed: int | None = None,
        search: Literal["fast", "top-down"] | None = None,
        memory: int | None = None,
        client: Client | None = None,
    ) -> Solution | None:
        """The most probable program found for `task`, or None. See `solve_all` for the options."""
        if not isinstance(task, Task):
            raise TypeError(f"expected one Task, not {task!r}; for several, use solve_all")
        options: dict[str, Any] = {"seed": seed, "search": search, "memory": memory}
        [attempt] = self.solve_all(
            [task], time=time, steps=steps, threads=1, client=client, progress=False, **options
        )
        if attempt.solution is None and attempt.steps == 0:
            warn(f"task {task.name!r} was not searched: {attempt.reason}")
        return attempt.solution

    def solve_all(
        self,
        tasks: Tasks,
        *,
        time: float | None = None,
        steps: int | None = None,
        seed: int | None = None,
        search: Literal["fast", "top-down"] | None = None,
        threads: int | None = None,
        memory: int | None = None,
        client: Client | None = None,
        progress: bool | None = None,
    ) -> list[Attempt]:
        """Searches for each of `tasks`, or for those in a file.

        Args:
            time: The seconds for each task; 5 by default. An easy one takes less.
            steps: The candidates for each task, in place of `time`. The result is then repeatable.
            search: "top-down" is the paper's plain enumeration.

        The other options are as for `learn`.
        """
        given = [to_native(task, self._language) for task in gather(tasks, self._language)]
        effort, settings = limit(time, steps, _DEFAULT_SECONDS), changes(seed=seed, search=search)
        with session(self._language, threads, memory, client, progress) as context:
            results = self._run.solve(given, effort, settings, context)
        return [self._confirmed(self._attempt(result)) for result in results]

    def save(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        """Writes a run folder with a report. Another run there is replaced only if `overwrite`."""
        if Path(path).resolve() == self._folder and self._is_stored_in(Path(path)):
            return
        self._run.save(os.fspath(path), overwrite, True)
        self._folder = Path(path).resolve()
        self._warn_of_pictures()

    def report(self) -> str:
        """A page that shows what was learned, as HTML. A saved run has it as report.html."""
        page = self._run.report()
        self._warn_of_pictures()
        return page

    def __repr__(self) -> str:
        return f"<Model {self._summary()}>"

    def _repr_html_(self) -> str:
        return f"<p>Model {_notebook.escape(self._summary())}</p>{self.library._repr_html_()}"

    def _warn_of_pictures(self) -> None:
        warn_of_failures([tally for tally in tallies(self._language) if tally[0] == "the picture"])

    def _summary(self) -> str:
        solved = f"{len(self.solutions)} of {len(self.train)} training tasks solved"
        return f"of {self._language.name}: {len(self.library)} inventions, {solved}"

    @functools.cached_property
    def _results(self) -> list[list[Attempt]]:
        return [list(map(self._attempt, results)) for results in self._run.results()]

    def _is_stored_in(self, folder: Path) -> bool:
        manifest = folder / "run.json"
        is_whole = manifest.exists() and (folder / "report.html").exists()
        return is_whole and json.loads(manifest.read_bytes())["cycles"] == self.cycles

    def _attempt(self, result: dict[str, Any]) -> Attempt:
        program = result["program"]
        fit = result["log_likelihood"], result["is_doubtful"]
        solution = program and Solution(program, self._language, *fit)
        figures = (result[key] for key in ("is_correct", "steps", "seconds"))
        return Attempt(result["name"], solution, _plain(result["reason"]), *figures)

    def _confirmed(self, attempt: Attempt) -> Attempt:
        if self._language.base is not None or attempt.solution is None or attempt.solution._fits():
            return attempt
        reason = f"{attempt.solution} fitted once, but not when it was run again"
        warn(f"task {attempt.name!r}: {reason}. A primitive must give the same result each time")
        return Attempt(attempt.name, None, reason, None, attempt.steps, attempt.seconds)


def solve(language: Language | str, task: Task, **options: Any) -> Solution | None:
    """Solves `task` with nothing learned. It is `Model(language).solve(task, ...)`."""
    return Model(language).solve(task, **options)


def load(path: str | os.PathLike[str], language: Language | str | None = None) -> Model:
    """The model in a run folder, which `Model.save`, `learn` or the command line wrote.

    A built-in language may be left out. If `language` is not the run's, a ValueError says what
    differs, and if stored programs no longer fit their tasks, a warning does.
    """
    manifest = Manifest.read(path)
    name = manifest.domain
    try:
        compiled = Compiled(name if language is None else language, manifest)
    except ValueError:
        if language is not None:
            raise
        raise ValueError(
            f"{path} is of the language {name!r}: give it, as in load(path, language)"
        ) from None
    try:
        model = Model._of(_native.Run.open(compiled.native, os.fspath(path)), compiled, Path(path))
    except ValueError as error:
        raise ValueError(_plain(str(error))) from None
    if compiled.base is None or (compiled.members and compiled.types_its_tasks):
        # Its tasks may hold classes that have not been met yet, so nothing is dropped.
        warn_of_outdated([name for name, one in model.solutions.items() if not one._fits()])
    else:
        model._run.verify()
        warn_of_outdated(model._run.outdated())
    return model


def _plain(message: str | None) -> str | None:
    """With types spelled as users write them."""
    return message and re.sub(r"(?<![\w./\\])py\.(?=\w)", "", message)
