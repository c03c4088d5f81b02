"""Defining a language."""

from __future__ import annotations

import math
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, TypeVar, overload

from . import _native
from ._codec import Codec
from ._types import SHARED, Annotations, Type, check_arity
from ._values import Vocabulary, about

F = TypeVar("F", bound=Callable[..., Any])

#: The built-in languages that work only under their own likelihood, and why.
_OWN_LIKELIHOODS = {
    "regression": "its numbers are fitted by least squares",
    "regex": "its results are patterns that generate the outputs",
    "logo": "its results are commands that draw the output",
    "tower": "its results are commands that build the output",
}


@dataclass(frozen=True)
class Member:
    """A primitive that was defined in Python."""

    name: str
    kind: Literal["function", "constant", "conditional", "lookup"]
    type: Type
    value: Any
    weight: float
    #: How many arguments the function takes at once. Its result takes the others.
    taken: int = 0


class Language:
    """The primitives that programs are made of, and how their results are judged.

    Args:
        base: A built-in language to extend, such as "list" or "text".
        name: What run folders call it.
        timeout: The seconds after which one call of a primitive is stopped and fails.
        paper: Whether `base` is as in the DreamCoder paper: integers wrap, primes end at 199, `pi`
            is 3.14, and errors have absolute limits.
    """

    def __init__(
        self,
        base: str | None = None,
        *,
        name: str | None = None,
        timeout: float = 1.0,
        paper: bool = False,
    ) -> None:
        if not timeout > 0:
            raise ValueError(f"timeout must be above zero, not {timeout!r}")
        if paper and base is None:
            raise ValueError('paper=True needs a built-in language, as in Language("list")')
        inherited = _native.built_in(base, paper) if base is not None else []
        self.base, self.timeout, self.paper, self._name = base, timeout, paper, name
        self._inherited = {name: Type.parse(text) for name, text in inherited}
        self._members: dict[str, Member] = {}
        self._hooks: dict[str, Callable[..., Any]] = {}
        self._codec = Codec()
        #: Whether a string is a list of characters, to which list functions apply.
        self._has_characters = any(_mentions_characters(text) for _, text in inherited)

    @property
    def name(self) -> str:
        """Unless one was given: that of the base if nothing was added, and otherwise "python"."""
        is_built_in = self.base is not None and not self._members and not self._hooks
        return self._name or (str(self.base) if is_built_in else "python")

    @property
    def primitives(self) -> dict[str, str]:
        """The type of each primitive, by name."""
        own = {name: member.type for name, member in self._members.items()}
        return {name: str(type) for name, type in (self._inherited | own).items()}

    @overload
    def primitive(
        self, function: F, *, name: str | None = ..., type: str | None = ..., weight: float = ...
    ) -> F: ...

    @overload
    def primitive(
        self, *, name: str | None = ..., type: str | None = ..., weight: float = ...
    ) -> Callable[[F], F]: ...

    def primitive(
        self,
        function: F | None = None,
        *,
        name: str | None = None,
        type: str | None = None,
        weight: float = 1.0,
    ) -> F | Callable[[F], F]:
        """Adds a function, usually as a decorator. It must give the same result each time.

        To fail, it raises an exception or returns None. That fails only the program being tried.

        Args:
            name: Its name in programs. By default, the function's.
            type: As in "pair(t0, t1) -> t0". By default, it comes from the annotations.
            weight: How likely it is before anything is learned, relative to the others.
        """
        scope = dict(sys._getframe(1).f_locals)

        def add(function: F) -> F:
            if not callable(function):
                raise TypeError(f"expected a function, not {function!r}: give a type as type=...")
            own_name = name or getattr(function, "__name__", "<lambda>")
            if own_name == "<lambda>":
                raise TypeError(f"{function!r} has no name: give it one with name=...")
            with about(f"the primitive `{own_name}`"):
                if type is None:
                    signature, taken = Annotations(self._codec).of(function, scope)
                else:
                    signature = self._parse(type)
                    check_arity(function, taken := len(signature.parameters))
            self._add(Member(own_name, "function", signature, function, weight, taken))
            return function

        return add if function is None else add(function)

    def constant(
        self, name: str, value: object, *, type: str | None = None, weight: float = 1.0
    ) -> None:
        """Adds a value. Its `type` is needed only where the value does not show it."""
        vocabulary = self._vocabulary()
        with about(f"the constant `{name}`"):
            own_type = vocabulary.infer([value], exact=True) if type is None else self._parse(type)
            value = vocabulary.conform(value, own_type)
        self._add(Member(name, "constant", own_type, value, weight))

    def conditional(self, name: str = "if", *, weight: float = 1.0) -> None:
        """Adds an `if` that evaluates only the branch it takes. The search splits tasks by it."""
        self._add(Member(name, "conditional", Type.parse("bool -> t0 -> t0 -> t0"), None, weight))

    def lookup(self, name: str, key: type, value: type, *, weight: float = 1.0) -> None:
        """Adds `(name table key)`, whose table the search reads off a task's examples.

        `key` and `value` are each `int`, `str` or `bool`.
        """
        if not {key, value} <= {int, str, bool}:
            raise TypeError(f"the key and the value of `{name}` must each be int, str or bool")
        signature = self._parse(f"{key.__name__} -> {value.__name__}")
        self._add(Member(name, "lookup", signature, None, weight))

    def likelihood(self, function: F) -> F:
        """Judges results by `function(output, result)`: a log likelihood, or None for no fit."""
        if self.base in _OWN_LIKELIHOODS:
            raise ValueError(
                f"{self.base} takes no checker or likelihood, since {_OWN_LIKELIHOODS[self.base]}"
            )
        self._hooks["likelihood"] = function
        return function

    def checker(self, function: F) -> F:
        """Accepts a result where `function(output, result)` is true, in place of equality."""
        self.likelihood(lambda output, result: 0.0 if function(output, result) else None)
        return function

    def features(self, function: F) -> F:
        """Describes an example to the network by `function(inputs, output)`: up to 64 numbers."""
        self._hooks["features"] = function
        return function

    def picture(self, function: F) -> F:
        """Draws a task for the report by `function(examples)`: SVG text, or None."""
        self._hooks["picture"] = function
        return function

    def __repr__(self) -> str:
        return "\n".join([f"<Language {self.name}>", *map(" : ".join, self.primitives.items())])

    def _parse(self, text: str) -> Type:
        with about(f"its type {text!r}"):
            parsed = Type.parse(text)
        self._has_characters |= _mentions_characters(text)
        return parsed

    def _add(self, member: Member) -> None:
        name = member.name
        if name in self._inherited:
            raise ValueError(f"the language {self.base} already has `{name}`: give another name")
        if name in self._members:
            raise ValueError(f"`{name}` is defined twice")
        if not re.fullmatch(r"[^\s()$#][^\s()]*", name) or name in ("lambda", "λ"):
            raise ValueError(
                f"{name!r} cannot be a name: it is reserved, or has spaces or brackets"
            )
        if not 0 < member.weight < math.inf:
            raise ValueError(f"the weight of `{name}` must be above zero, not {member.weight!r}")
        data = [member.type.result]
        for parameter in member.type.parameters:
            data += [*parameter.parameters, parameter.result]
        closed = self._inherited_names() - SHARED - {"str", "grid"}
        for part in (part for type in data for part in type.parts()):
            if part.is_function:
                raise TypeError(f"`{name}`: a function can only be a primitive's own parameter")
            if part.name in closed:
                raise TypeError(f"`{name}`: only {self.base}'s own primitives can use a {part}")
        self._members[name] = member

    def _inherited_names(self) -> set[str]:
        parts = (part for type in self._inherited.values() for part in type.parts())
        return {part.name for part in parts if not part.is_variable}

    def _vocabulary(self) -> Vocabulary:
        own = (member.type for member in self._members.values())
        types = {part for type in (*self._inherited.values(), *own) for part in type.parts()}
        return Vocabulary(types, self._codec)


def _mentions_characters(spelled: str) -> bool:
    return re.search(r"\bchar\b", spelled) is not None
