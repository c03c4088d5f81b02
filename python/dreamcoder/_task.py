"""Tasks, and how they are handed to the engine."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

from ._compiled import Compiled
from ._language import Language
from ._session import warn
from ._types import Type
from ._values import about, as_lists

Example = tuple[tuple[Any, ...], Any]
#: Tasks, or a file of them.
Tasks = Iterable["Task"] | str | os.PathLike[str]


@dataclass
class Task:
    """A function to find, given by examples.

    Attributes:
        name: For people only.
        examples: Pairs of a tuple of inputs and their output, as in `[((1,), 2), ((3,), 6)]`.
        type: As in "list(int) -> int". It is needed only where the examples do not show it.
        test: More such pairs, which no search sees. An output may be None.
        constants: Strings that a program may use, in the text and regex languages.
        cutoff: In training, the least log likelihood that counts as a solution.
        scored: Whether its held-out outputs count in the score of a generative language.
    """

    name: str
    examples: Sequence[Example]
    type: str | None = None
    _: KW_ONLY
    test: Sequence[Example] = ()
    constants: Sequence[str] = ()
    cutoff: float | None = None
    scored: bool = True

    def __post_init__(self) -> None:
        if not isinstance(self.name, str):
            raise TypeError("a task's name comes first, as in Task('double', [((1,), 2)])")
        with about(f"task {self.name!r}"):
            self.examples, self.test = list(self.examples), list(self.test)
            if not self.examples:
                raise ValueError("it has no examples")
            for label, case in self._cases():
                is_pair = isinstance(case, (tuple, list)) and len(case) == 2
                if not is_pair or not isinstance(case[0], tuple):
                    raise TypeError(f"{label} must be a tuple of inputs and an output: ((1,), 2)")
            if self.type is not None:
                with about(f"its type {self.type!r}"):
                    Type.parse(self.type)

    def _cases(self) -> list[tuple[str, Example]]:
        groups = (("example", self.examples), ("test example", self.test))
        return [(f"{kind} {n}", case) for kind, cases in groups for n, case in enumerate(cases, 1)]


def read_tasks(path: str | os.PathLike[str], language: Language | str | None = None) -> list[Task]:
    """The tasks in a file. Those of a drawing or generative domain need its `language`."""
    return gather(path, Compiled(language or Language()))


def gather(tasks: Tasks, language: Compiled) -> list[Task]:
    if isinstance(tasks, (str, os.PathLike)):
        os.stat(tasks)
        read, problems = language.native.read_tasks(os.fspath(tasks))
        for problem in problems:
            warn(f"passed over {problem}")
        return list(map(from_native, read))
    found: list[Task] = [tasks] if isinstance(tasks, Task) else list(tasks)
    for task in found:
        if not isinstance(task, Task):
            raise TypeError(f"expected a Task, not {task!r}")
    return found


def from_native(task: dict[str, Any]) -> Task:
    examples, test = ([(tuple(x), y) for x, y in task[key]] for key in ("examples", "test"))
    options = {key: task[key] for key in ("constants", "cutoff", "scored")}
    return Task(task["name"], examples, str(Type.parse(task["request"])), test=test, **options)


def to_native(task: Task, language: Compiled) -> dict[str, Any]:
    request = None if task.type is None else Type.parse(task.type)
    with about(f"task {task.name!r}"):
        if language.types_its_tasks:
            request = request or _infer(task, language)
            cases = [_conform(label, case, request, language) for label, case in task._cases()]
        else:
            cases = [(as_lists(inputs), as_lists(output)) for _, (inputs, output) in task._cases()]
    return {
        "name": task.name,
        "request": None if request is None else language.spell(request),
        "examples": cases[: len(task.examples)],
        "test": cases[len(task.examples) :],
        "constants": list(task.constants),
        "cutoff": task.cutoff,
        "scored": task.scored,
    }


def _infer(task: Task, language: Compiled) -> Type:
    arity = len(task.examples[0][0])
    rows = [(*inputs, output) for inputs, output in task.examples if len(inputs) == arity]
    *parameters, result = (language.vocabulary.infer(list(one)) for one in zip(*rows, strict=True))
    request = Type.function(parameters, result)
    if any(part.is_variable for part in request.parts()):
        raise TypeError(f"its examples only show the type {request}: give it a type=...")
    return request


def _conform(label: str, case: Example, request: Type, language: Compiled) -> tuple[list[Any], Any]:
    (inputs, output), conform = case, language.vocabulary.conform
    with about(f"{label} does not match the type {request}"):
        if len(inputs) != len(request.parameters):
            raise TypeError(f"it has {len(inputs)} inputs")
        # With a likelihood of the user's, an output may be any description of the result.
        is_free = "likelihood" in language.hooks or (output is None and label.startswith("test"))
        checked = list(map(conform, inputs, request.parameters))
        return checked, output if is_free else conform(output, request.result)
