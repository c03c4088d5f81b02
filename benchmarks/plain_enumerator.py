"""Enumeration by size in plain Python, as the peer for the same primitives in the engine.

Types are instantiated at a few ground types, and programs are closures that stop at the first
example that they get wrong.
"""

import functools
import itertools
import time
from collections.abc import Callable, Iterator
from typing import Any

import dreamcoder as dc
from dreamcoder._language import Member
from dreamcoder._types import Type

#: A function of the variables in scope.
Code = Callable[[tuple[Any, ...]], Any]

GROUND = [Type.parse(text) for text in ("int", "bool", "list(int)")]
#: The calls of lambdas in one evaluation, and the longest range.
FUEL = 200


class Enumerator:
    def __init__(self, language: dc.Language, task: dc.Task) -> None:
        self.task, self.request, self.fuel = task, Type.parse(task.type or ""), 0
        ground = list(dict.fromkeys([*GROUND, *self.request.parameters, self.request.result]))
        self.rules: dict[Type, list[tuple[Member, list[Type]]]] = {type: [] for type in ground}
        for member in language._members.values():
            instances = (_instance(member.type, pair) for pair in itertools.product(ground, ground))
            for type in dict.fromkeys(instances):
                if all(part.result in ground for part in (type, *type.parameters)):
                    self.rules[type.result].append((member, type.parameters))
        self.stored = functools.cache(lambda *key: list(self.programs(*key)))

    def solve(self, seconds: float) -> tuple[bool, int]:
        """Whether a program was found in time, and how many were tried."""
        self.end, tried = time.monotonic() + seconds, 0
        scope = tuple(self.request.parameters)
        for size in itertools.count(1):
            for code in self.programs(self.request.result, scope, size):
                tried += 1
                if all(self.gives(code, *example) for example in self.task.examples):
                    return True, tried
            if time.monotonic() > self.end:
                break
        return False, tried

    def gives(self, code: Code, inputs: tuple[Any, ...], output: Any) -> bool:
        self.fuel = FUEL
        try:
            return bool(code(inputs) == output)
        except (ArithmeticError, LookupError, ValueError):
            return False

    def programs(self, type: Type, scope: tuple[Type, ...], size: int) -> Iterator[Code]:
        if type.is_function:
            bodies = self.stored(type.result, (*scope, *type.parameters), size)
            yield from map(self.function, bodies)
            return
        for position in (at for at, own in enumerate(scope) if own == type and size == 1):
            yield functools.partial(lambda at, values: values[at], position)
        for member, parameters in self.rules.get(type, []):
            for sizes in _partitions(size - 1, len(parameters)):
                parts = [self.stored(p, scope, n) for p, n in zip(parameters, sizes, strict=True)]
                for arguments in itertools.product(*parts):
                    if time.monotonic() > self.end:
                        return
                    yield _call(member, arguments)

    def function(self, body: Code) -> Code:
        def enter(values: tuple[Any, ...], *arguments: Any) -> Any:
            self.fuel -= 1
            if self.fuel < 0:
                raise ValueError("out of fuel")
            return body(values + arguments)

        return lambda values: functools.partial(enter, values)


def _call(member: Member, arguments: tuple[Code, ...]) -> Code:
    if member.kind == "constant":
        return lambda _: member.value
    if member.kind == "conditional":
        return lambda values: arguments[1 if arguments[0](values) else 2](values)

    def call(values: tuple[Any, ...]) -> Any:
        given = [argument(values) for argument in arguments]
        result = None if member.name == "range" and given[0] > FUEL else member.value(*given)
        if result is None or (isinstance(result, int) and result.bit_length() > 62):
            raise ValueError("it fails")
        return result

    return call


def _instance(type: Type, values: tuple[Type, ...]) -> Type:
    if type.is_variable:
        return values[int(type.name[1:])]
    return Type(type.name, tuple(_instance(argument, values) for argument in type.arguments))


def _partitions(total: int, parts: int) -> Iterator[tuple[int, ...]]:
    if parts == 0:
        yield from [()] if total == 0 else []
        return
    for first in range(1, total - parts + 2):
        yield from ((first, *rest) for rest in _partitions(total - first, parts - 1))
