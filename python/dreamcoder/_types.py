"""Types, from annotations and from their spelling."""

from __future__ import annotations

import collections.abc
import inspect
import re
import sys
import types
import typing
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

from . import _native
from ._codec import Codec

#: What the engine puts before the name of a type that only Python understands.
FOREIGN = "py."
#: The types that the engine and Python both understand.
SHARED = frozenset({"int", "real", "bool", "char", "list", "->"})
_SCALARS = {int: "int", float: "real", bool: "bool", str: "str"}
_LISTS = (list, collections.abc.Sequence, collections.abc.Iterable)


@dataclass(frozen=True)
class Type:
    """A name with arguments. An arrow is `->` with two, and a variable is named as `t0`."""

    name: str
    arguments: tuple[Type, ...] = ()

    @staticmethod
    def parse(text: str) -> Type:
        def convert(tree: Any) -> Type:
            name, arguments = tree[0].removeprefix(FOREIGN), tuple(map(convert, tree[1]))
            if (name, arguments) == ("list", (Type("char"),)):
                return Type("str")
            return Type("real" if name == "float" else name, arguments)

        return convert(_native.parse_type(text))

    @staticmethod
    def function(parameters: list[Type], result: Type) -> Type:
        for parameter in reversed(parameters):
            result = Type("->", (parameter, result))
        return result

    @property
    def is_function(self) -> bool:
        return self.name == "->"

    @property
    def is_variable(self) -> bool:
        return re.fullmatch(r"t\d+", self.name) is not None

    @property
    def parameters(self) -> list[Type]:
        return [self.arguments[0], *self.arguments[1].parameters] if self.is_function else []

    @property
    def result(self) -> Type:
        return self.arguments[1].result if self.is_function else self

    def parts(self) -> Iterator[Type]:
        """Itself, and every type inside it."""
        yield self
        for argument in self.arguments:
            yield from argument.parts()

    def __str__(self) -> str:
        if self.is_function:
            source, target = self.arguments
            return f"({source}) -> {target}" if source.is_function else f"{source} -> {target}"
        return self.name + (f"({', '.join(map(str, self.arguments))})" if self.arguments else "")


class Annotations:
    """Reads the annotations of one function, and tells `codec` of the classes in them."""

    def __init__(self, codec: Codec) -> None:
        self._codec = codec
        self._variables: dict[object, Type] = {}

    def of(self, function: Callable[..., Any], scope: dict[str, Any]) -> tuple[Type, int]:
        """The type of `function`, and its number of parameters. Annotations may name `scope`."""
        signature, found = inspect.signature(function), {}
        for parameter in signature.parameters.values():
            is_positional = parameter.kind <= parameter.POSITIONAL_OR_KEYWORD
            if parameter.annotation is not parameter.empty and is_positional:
                found[parameter.name] = parameter.annotation
            elif parameter.default is parameter.empty:
                problem = "has no annotation" if is_positional else "is not positional"
                raise TypeError(f"its parameter `{parameter.name}` {problem}; or give type=...")
        found["return"] = function if isinstance(function, type) else signature.return_annotation
        if found["return"] is signature.empty:
            raise TypeError("its result has no return annotation; or give type=...")
        module = getattr(sys.modules.get(getattr(function, "__module__", "")), "__dict__", {})
        names = getattr(inspect.unwrap(function), "__globals__", module)
        scope = scope | {one.__name__: one for one in getattr(function, "__type_params__", ())}
        try:
            hints = typing.get_type_hints(
                types.SimpleNamespace(__annotations__=found), names, scope
            )
        except (NameError, SyntaxError) as error:
            raise TypeError(f"an annotation cannot be read ({error}); or give type=...") from None
        result = hints.pop("return")
        parameters = list(map(self.read, hints.values()))
        return Type.function(parameters, self._result(result)), len(parameters)

    def _result(self, hint: Any) -> Type:
        """As `read`, but None is allowed, since returning it is a way to fail."""
        options = [option for option in typing.get_args(hint) if option is not type(None)]
        return self.read(options[0] if _is_union(hint) and len(options) == 1 else hint)

    def read(self, hint: Any) -> Type:
        origin, arguments = typing.get_origin(hint) or hint, typing.get_args(hint)
        if isinstance(hint, TypeVar):
            return self._variables.setdefault(hint, Type(f"t{len(self._variables)}"))
        if isinstance(hint, typing.NewType):
            self._codec.learn_hint(hint.__supertype__)
            return Type(hint.__name__)
        if origin is typing.Annotated:
            return self.read(arguments[0])
        if hasattr(origin, "__value__") and not isinstance(origin, type):
            return self.read(origin.__value__[arguments] if arguments else origin.__value__)
        if _is_union(hint) or hint in (Any, object, type(None)) or not isinstance(origin, type):
            raise TypeError(f"{hint} is not one type: use a common base class or a TypeVar")
        if origin in _SCALARS:
            return Type(_SCALARS[origin])
        if origin.__name__ == "Callable":
            if not arguments or not isinstance(arguments[0], list) or not arguments[0]:
                raise TypeError("a Callable needs its parameters, as in Callable[[int], bool]")
            return Type.function(list(map(self.read, arguments[0])), self.read(arguments[1]))
        if origin in _LISTS:
            if not arguments:
                raise TypeError("a list needs the type of its elements, as in list[int]")
            return Type("list", (self.read(arguments[0]),))
        if origin is tuple and arguments[1:] == (...,):
            return Type("tuples", (self.read(arguments[0]),))
        name = self._codec.learn(origin)
        # An array's arguments are its shape and dtype, which programs may change.
        return Type(name, () if name == "ndarray" else tuple(map(self.read, arguments)))


def check_arity(function: Callable[..., Any], arity: int) -> None:
    try:
        inspect.signature(function).bind(*range(arity))
    except ValueError:  # Some functions written in C do not say what they take.
        pass
    except TypeError:
        takes = inspect.signature(function)
        raise TypeError(f"its type has {arity} parameters, but it takes {takes}") from None


def _is_union(hint: Any) -> bool:
    return typing.get_origin(hint) in (typing.Union, types.UnionType)
