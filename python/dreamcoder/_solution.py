"""Programs that were found: solutions, and the inventions of a library."""

from __future__ import annotations

import copy
import functools
from collections.abc import Callable
from typing import Any

from . import _native, _notebook
from ._compiled import Compiled
from ._export import Source
from ._types import Type
from ._values import as_lists


class Solution:
    """A program that fits a task. Call it like a function.

    Attributes:
        program: In the original's syntax, with the inventions written out.
        type: As in "int -> int".
        log_prior: The log probability of the program under the model's library.
        log_likelihood: How well it fits its task: 0 for equal outputs, less the price of any
            constants. None for an invention.
        is_doubtful: Whether the examples say too little to rule out that it fits by chance, or
            under a likelihood of your own, whether it fits poorly.
    """

    def __init__(
        self,
        native: _native.Program,
        language: Compiled,
        log_likelihood: float | None,
        is_doubtful: bool,
    ) -> None:
        self._native, self._language = native, language
        self.program, self.type = native.text(), str(Type.parse(native.spelled_type()))
        self.log_prior, self.is_doubtful = native.log_prior(), is_doubtful
        self.log_likelihood = log_likelihood

    def __call__(self, *inputs: Any) -> Any:
        """The result on `inputs`. It raises where the program fails."""
        if self._language.base is None:
            return self._function(*inputs)
        parameters = Type.parse(self.type).parameters
        if len(inputs) == len(parameters) and self._language.types_its_tasks:
            return self._native.run(
                list(map(self._language.vocabulary.conform, inputs, parameters))
            )
        return self._native.run(list(map(as_lists, inputs)))

    def to_python(self) -> str:
        """Source that defines the function `program`. It calls your primitives by their names."""
        return Source(self._native, self._language, is_copying=self._changes_arguments()).text

    def __str__(self) -> str:
        return self._native.readable()

    def __repr__(self) -> str:
        return f"<Solution {self} : {self.type}>"

    def _repr_html_(self) -> str:
        description, picture = self._native.description(), self._native.picture()
        lines = [
            _notebook.code(f"{self} : {self.type}"),
            description and _notebook.code(description),
            picture and _notebook.image(picture),
            "Doubtful: it may fit by chance, or fits poorly." if self.is_doubtful else None,
        ]
        return "<br>".join(filter(None, lines))

    @functools.cached_property
    def _function(self) -> Callable[..., Any]:
        return Source(self._native, self._language, is_copying=True).function()

    def _fits(self) -> bool:
        """Whether it gets the examples right when it is called, which uses no memo."""
        try:
            examples = self._native.examples()
        except TypeError:  # A stored task may hold a class that has not been met yet.
            return True
        try:
            return all(self._language.native.fits(y, self(*x)) for x, y in examples)
        except Exception:
            return False

    def _changes_arguments(self) -> bool:
        """Whether a primitive changes what it is given. In the engine, it only gets copies."""
        if not self._language.members:
            return False
        plain = Source(self._native, self._language, is_copying=False)
        try:
            for inputs, _ in self._native.examples():
                given = copy.deepcopy(inputs)
                results = [plain.function()(*given), given], [self._function(*inputs), inputs]
                if not self._language.native.same(*results):
                    return True
        except Exception:
            return True
        return False


class Invention(Solution):
    """A function that was learned. `program` is its definition.

    Attributes:
        name: What programs call it.
        depth: 1 if it is made of primitives, and otherwise one more than the deepest that it uses.
    """

    def __init__(self, name: str, native: _native.Program, depth: int, language: Compiled) -> None:
        super().__init__(native, language, log_likelihood=None, is_doubtful=False)
        self.name, self.depth = name, depth

    def __repr__(self) -> str:
        return f"{self.name} : {self.type} = {self}"


class Library(tuple[Invention, ...]):
    """The inventions, each after those that it uses."""

    def __repr__(self) -> str:
        return "\n".join(map(repr, self)) or "(no inventions)"

    def _repr_html_(self) -> str:
        rows = ([_notebook.code(cell) for cell in (one.name, one.type, one)] for one in self)
        return _notebook.table(["invention", "type", "definition"], rows) if self else repr(self)
