"""The paper's 22 list primitives, as a user would write them in Python: with no guards."""

import math
import operator
from collections.abc import Callable
from typing import TypeVar

import dreamcoder as dc

A = TypeVar("A")
B = TypeVar("B")

language = dc.Language(name="python-list")
language.constant("0", 0)
language.constant("1", 1)
language.constant("empty", [])
language.conditional("if")
for name, function in [("+", operator.add), ("-", operator.sub), ("*", operator.mul)]:
    language.primitive(function, name=name, type="int -> int -> int")
for name, function in [("gt?", operator.gt), ("eq?", operator.eq)]:
    language.primitive(function, name=name, type="int -> int -> bool")
language.primitive(len, name="length", type="list(t0) -> int")


@language.primitive
def cons(x: A, xs: list[A]) -> list[A]:
    return [x, *xs]


@language.primitive
def car(xs: list[A]) -> A:
    return xs[0]


@language.primitive
def cdr(xs: list[A]) -> list[A] | None:
    return xs[1:] if xs else None


@language.primitive(name="empty?")
def is_empty(xs: list[A]) -> bool:
    return not xs


@language.primitive
def index(position: int, xs: list[A]) -> A | None:
    return xs[position] if position >= 0 else None


@language.primitive(name="range")
def up_to(end: int) -> list[int]:
    return list(range(end))


@language.primitive(name="map")
def each(f: Callable[[A], B], xs: list[A]) -> list[B]:
    return [f(x) for x in xs]


@language.primitive
def fold(xs: list[A], total: B, step: Callable[[A, B], B]) -> B:
    for x in reversed(xs):
        total = step(x, total)
    return total


@language.primitive
def unfold(
    seed: A, stop: Callable[[A], bool], emit: Callable[[A], B], advance: Callable[[A], A]
) -> list[B]:
    results = []
    while not stop(seed):
        results.append(emit(seed))
        seed = advance(seed)
    return results


@language.primitive
def mod(a: int, b: int) -> int:
    return abs(a) % abs(b) * (-1 if a < 0 else 1)


@language.primitive(name="is-prime")
def is_prime(n: int) -> bool:
    return 2 <= n < 200 and all(n % divisor for divisor in range(2, n))


@language.primitive(name="is-square")
def is_square(n: int) -> bool:
    return math.isqrt(n) ** 2 == n
