"""Taking Python objects apart into plain data, and putting them together again.

The engine holds values as data, and so do run folders. Unlike pickle, this imports nothing and
builds only the classes that the language itself has shown.
"""

from __future__ import annotations

import collections
import contextlib
import copyreg
import dataclasses
import datetime
import decimal
import enum
import fractions
import functools
import sys
import types
import typing
from collections.abc import Callable
from typing import Any

_STANDARD: tuple[type, ...] = (
    *(complex, range, fractions.Fraction, decimal.Decimal),
    *(datetime.date, datetime.time, datetime.datetime, datetime.timedelta, datetime.timezone),
    *(collections.deque, collections.Counter, collections.OrderedDict),
)
#: For the classes with a form of their own: how to take one apart, and how to build it.
_FORMS: dict[type, tuple[Callable[[Any], Any], Callable[[Any], Any]]] = {
    int: (hex, lambda text: int(text, 16)),
    float: (repr, float),
    bytes: (bytes.hex, bytes.fromhex),
    dict: (lambda entries: [list(entry) for entry in entries.items()], dict),
    set: (list, set),
    frozenset: (list, frozenset),
}
_BUILDERS = {cls.__name__: build for cls, (_, build) in _FORMS.items()}
#: The parts of what `__reduce__` gives, after the function.
_REDUCED = ("__args__", "__state__", "__items__", "__entries__")
#: No value may have more parts, and listing a huge array would take seconds.
_MAX_ELEMENTS = 200_000
_NEW = vars(copyreg)["__newobj__"]


class Codec:
    """The classes of one language. The native half calls `flatten` and `build`."""

    def __init__(self) -> None:
        self.classes: dict[str, type] = {}
        #: The classes whose instances may be equal though their contents differ.
        self.loose = ["dict"]
        self._flatteners: dict[type, Callable[[Any], tuple[str | None, Any]]] = {}
        for cls in _STANDARD:
            self.learn(cls)

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_flatteners": {}}

    def learn(self, cls: type) -> str:
        """Notes `cls`, its subclasses and the classes of its fields, and gives its name."""
        name, known = cls.__name__, self.classes.get(cls.__name__)
        if known is not None and known is not cls and known not in _STANDARD:
            raise TypeError(
                f"two different classes are called {name}. If it was defined again, "
                "make the language and the tasks again too"
            )
        if known is cls:
            return name
        self.classes[name] = cls
        if _has_own_equality(cls):
            self.loose.append(name)
        if cls.__module__ not in ("builtins", "numpy") and cls not in _STANDARD:
            # These only help to read a stored run. A class is also noted when an instance is met.
            for subclass in list[type](cls.__subclasses__()):
                with contextlib.suppress(TypeError):
                    self.learn(subclass)
            with contextlib.suppress(NameError, TypeError):
                for hint in typing.get_type_hints(cls).values():
                    self.learn_hint(hint)
        return name

    def learn_hint(self, hint: Any) -> None:
        if isinstance(origin := typing.get_origin(hint) or hint, type):
            self.learn(origin)
        for argument in typing.get_args(hint):
            self.learn_hint(argument)

    def flatten(self, value: Any) -> tuple[str | None, Any]:
        """The name of the class and its content, or None and a plain value that stands for it."""
        flattener = self._flatteners.get(type(value))
        if flattener is None:
            flattener = self._flatteners[type(value)] = self._flattener(value)
        return flattener(value)

    def build(self, name: str, content: Any) -> Any:
        """The inverse of `flatten`."""
        if name == "ndarray":
            import numpy

            array = numpy.array(content["values"], content["dtype"])
            return array.reshape(content["shape"]) if "shape" in content else array
        if name in _BUILDERS:
            return _BUILDERS[name](content)
        cls: Any = self.classes.get(name)
        if cls is None:
            raise TypeError(f"the language has no class {name}: name it in an annotation")
        if isinstance(content, list):
            return cls(*content)
        if "__args__" in content:
            return _rebuild(cls, content)
        value = object.__new__(cls)
        _set_attributes(value, content)
        return value

    def _flattener(self, sample: Any) -> Callable[[Any], tuple[str | None, Any]]:
        cls, numpy = type(sample), sys.modules.get("numpy")
        if cls in _FORMS:
            take_apart = _FORMS[cls][0]
            return lambda value: (cls.__name__, take_apart(value))
        if numpy and cls is numpy.ndarray:
            return _flatten_array
        if numpy and isinstance(sample, numpy.generic):
            return lambda value: (None, value.item())
        if isinstance(sample, (type, types.FunctionType, types.ModuleType, types.MethodType)):
            raise TypeError(f"{sample!r} is no data, so it cannot be compared or stored")
        name = self.learn(cls)
        if name in self.loose:
            _check_equality(sample)
        if isinstance(sample, enum.Enum):
            return lambda value: (name, [value.value])
        if isinstance(sample, tuple) and hasattr(cls, "_fields"):
            return lambda value: (name, list(value))
        if dataclasses.is_dataclass(cls) or _is_plain(sample):
            attributes = _attribute_reader(cls)
            return lambda value: (name, attributes(value))
        return lambda value: (name, _reduce(value))


def _flatten_array(array: Any) -> tuple[str, dict[str, Any]]:
    if array.size > _MAX_ELEMENTS:
        raise OverflowError
    content = {"values": array.tolist(), "dtype": str(array.dtype)}
    return "ndarray", content if array.size else {**content, "shape": list(array.shape)}


def _has_own_equality(cls: Any) -> bool:
    if issubclass(cls, enum.Enum) or cls.__eq__ in (object.__eq__, tuple.__eq__):
        return False
    is_generated = getattr(getattr(cls.__eq__, "__code__", None), "co_filename", "") == "<string>"
    if is_generated and dataclasses.is_dataclass(cls):
        return not all(field.compare for field in dataclasses.fields(cls))
    return cls.__module__ not in ("builtins", "numpy")


def _check_equality(value: Any) -> None:
    try:
        bool(value == value)
    except Exception as error:
        name = type(value).__name__
        raise TypeError(
            f"values of the class {name} cannot be compared: `==` gave {error!r}. "
            "Make its __eq__ return a bool, or remove it to compare by attributes"
        ) from error


def _is_plain(sample: Any) -> bool:
    """Whether its attributes are all there is to it."""
    cls = type(sample)
    if any(hasattr(cls, hook) for hook in ("__setstate__", "__getnewargs__")):
        return False
    reduced = _reduce(sample)
    return isinstance(reduced, dict) and reduced.keys() - {"__state__"} == {"__args__", "__new__"}


def _attribute_reader(cls: type) -> Callable[[Any], dict[str, Any]]:
    members = {name: member for base in cls.__mro__[::-1] for name, member in vars(base).items()}
    slots = [name for name, one in members.items() if isinstance(one, types.MemberDescriptorType)]
    caches = {name for name, one in members.items() if isinstance(one, functools.cached_property)}
    declared = [field.name for field in vars(cls).get("__dataclass_fields__", {}).values()]

    def read(value: Any) -> dict[str, Any]:
        found: dict[str, Any] = getattr(value, "__dict__", {})
        if list(found) == declared and not slots:
            return found
        found = found | {name: getattr(value, name) for name in slots if hasattr(value, name)}
        # The order in which attributes were set must not make two values differ.
        names = [*declared, *sorted(found)]
        return {name: found[name] for name in names if name in found and name not in caches}

    return read


def _reduce(value: Any) -> list[Any] | dict[str, Any]:
    cls = type(value)
    try:
        function, arguments, *rest = value.__reduce_ex__(2)
        if function is not cls and not (function is _NEW and arguments[0] is cls):
            raise TypeError(f"it is made by {function!r}, and not by its class")
    except Exception as error:
        raise TypeError(
            f"values of the class {cls.__name__} cannot be compared or stored ({error}). "
            "Use a class that holds only data, or give it a __reduce__ that calls the class"
        ) from error
    state, items, entries = [*rest, None, None, None][:3]
    parts = (
        list(arguments if function is cls else arguments[1:]),
        state,
        None if items is None else list(items),
        None if entries is None else [list(entry) for entry in entries],
    )
    content = {key: part for key, part in zip(_REDUCED, parts, strict=True) if part is not None}
    if function is cls:
        return list(arguments) if len(content) == 1 else content
    return {**content, "__new__": True}


def _rebuild(cls: Any, content: dict[str, Any]) -> Any:
    arguments, state = content["__args__"], content.get("__state__")
    value = cls.__new__(cls, *arguments) if "__new__" in content else cls(*arguments)
    if state is not None and hasattr(value, "__setstate__"):
        value.__setstate__(state)
    elif state is not None:
        for attributes in state if isinstance(state, tuple) else (state,):
            _set_attributes(value, attributes or {})
    for item in content.get("__items__", ()):
        value.append(item)
    for key, entry in content.get("__entries__", ()):
        value[key] = entry
    return value


def _set_attributes(value: Any, attributes: dict[str, Any]) -> None:
    for name, attribute in attributes.items():
        object.__setattr__(value, name, attribute)
