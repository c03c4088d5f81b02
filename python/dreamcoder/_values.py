"""Finding the type of values, and checking values against a type."""

from __future__ import annotations

import contextlib
import inspect
import numbers
import reprlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ._codec import Codec
from ._types import SHARED, Type

_UNKNOWN = Type("t0")
_SCALARS = ("int", "real", "bool", "str", "char")


@contextlib.contextmanager
def about(subject: str) -> Iterator[None]:
    """Puts `subject` before the message of a TypeError or ValueError."""
    try:
        yield
    except TypeError as error:
        raise TypeError(f"{subject}: {error}") from None
    except ValueError as error:
        raise ValueError(f"{subject}: {error}") from None
    except RecursionError:
        raise ValueError(f"{subject}: a value is nested too deeply, or holds itself") from None


def as_lists(value: Any) -> Any:
    """With lists for its tuples and arrays, as the built-in languages want it."""
    value = value.tolist() if hasattr(value, "tolist") else value
    return [as_lists(item) for item in value] if isinstance(value, (list, tuple)) else value


@dataclass
class Vocabulary:
    """The types that a language's primitives mention, which say how to take a value."""

    types: set[Type]
    codec: Codec

    def infer(self, values: list[Any], *, exact: bool = False) -> Type:
        """The type of all `values`, with a variable where they do not show it.

        Unless it must be `exact`, a value that the language has no type for may pass for another:
        an int for a float, and a tuple or an array for a list.
        """

        def inner(parts: Any) -> Type:
            return self.infer(list(parts), exact=exact)

        if not values:
            return _UNKNOWN
        first, kinds = values[0], set(map(_scalar_kind, values))
        wants_reals = not exact and self._instances("real") and not self._instances("int")
        if kinds == {"int", "real"} or (kinds == {"int"} and wants_reals):
            return Type("real")
        if (kind := _scalar_kind(first)) is not None:
            return Type(kind)
        if first is None or inspect.isroutine(first):
            raise TypeError(f"{first!r} is no data")
        alike = [value for value in values if isinstance(value, type(first))]
        if type(first) is tuple and (name := self._tuple_name(alike, exact)) != "list":
            columns = zip(*(value for value in alike if len(value) == len(first)), strict=True)
            if name == "tuples":
                return Type(name, (inner(item for value in alike for item in value),))
            return Type(name, () if Type(name) in self.types else tuple(map(inner, columns)))
        is_array = type(first).__name__ == "ndarray" and not (exact or self._instances("ndarray"))
        if type(first) in (list, tuple) or is_array:
            return Type("list", (inner(item for value in alike for item in value),))
        if type(first) in (set, frozenset, dict) and Type(type(first).__name__) not in self.types:
            keys = inner(key for value in alike for key in value)
            if type(first) is not dict:
                return Type(type(first).__name__, (keys,))
            return Type("dict", (keys, inner(item for one in alike for item in one.values())))
        return self._class_of(values)

    def conform(self, value: Any, type: Type) -> Any:
        """`value` as a value of `type`, or a TypeError."""
        name, arguments, kind = type.name, type.arguments, _scalar_kind(value)
        if name in _SCALARS:
            is_right = name == kind or (name, kind) in (("real", "int"), ("char", "str"))
            if is_right and name == "int" and not -(2**62) <= value < 2**62:
                raise TypeError(f"{value} is out of range: integers have 63 bits")
            if is_right:
                return float(value) if name == "real" else value
        elif name == "list":
            value = value.tolist() if hasattr(value, "tolist") else value
            if isinstance(value, (list, tuple)):
                return [self.conform(item, arguments[0]) for item in value]
        elif name in ("tuple", "tuples") and isinstance(value, tuple) and arguments:
            wanted = arguments * len(value) if name == "tuples" else arguments
            if len(value) == len(wanted):
                return tuple(map(self.conform, value, wanted))
        elif isinstance(value, self._class_named(name)) and value is not None:
            return value
        raise TypeError(f"expected {type}, found {reprlib.repr(value)}")

    def _class_named(self, name: str) -> type:
        return tuple if name in ("tuple", "tuples") else self.codec.classes.get(name, object)

    def _named(self) -> set[Type]:
        """The types that are only names, with no class behind them."""
        known = {*SHARED, *_SCALARS, *self.codec.classes, "tuple", "tuples"}
        return {type for type in self.types if type.name not in known and not type.is_variable}

    def _instances(self, name: str) -> set[Type]:
        return {type for type in self.types if type.name == name}

    def _tuple_name(self, values: list[tuple[Any, ...]], exact: bool) -> str:
        lengths = set(map(len, values))
        fixed = {len(type.arguments) for type in self._instances("tuple")}
        named = {type.name for type in self._named() if {len(type.arguments)} == lengths}
        if lengths <= fixed or 0 in fixed:
            return "tuple"
        if self._instances("tuples"):
            return "tuples"
        if len(named) == 1:
            return named.pop()
        return "tuple" if exact or fixed else "list"

    def _class_of(self, values: list[Any]) -> Type:
        """The nearest class that the language mentions and all `values` belong to."""
        for cls in type(values[0]).__mro__:
            instances = self._instances(cls.__name__)
            if instances and all(isinstance(value, cls) for value in values):
                self.codec.learn(cls)
                ground = [one for one in instances if not any(p.is_variable for p in one.parts())]
                return ground[0] if len(ground) == len(instances) == 1 else _open(instances.pop())
        return Type(self.codec.learn(type(values[0])))


def _open(type: Type) -> Type:
    return Type(type.name, (_UNKNOWN,) * len(type.arguments))


def _scalar_kind(value: Any) -> str | None:
    cls = type(value)
    if cls.__module__ not in ("builtins", "numpy"):
        return None
    if cls.__name__ in ("bool", "bool_"):
        return "bool"
    kinds = ((numbers.Integral, "int"), (numbers.Real, "real"), (str, "str"))
    return next((kind for base, kind in kinds if isinstance(value, base)), None)
