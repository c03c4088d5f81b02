"""Small languages and tasks that several tests share."""

import subprocess
import sys
from pathlib import Path

import dreamcoder as dc

ROOT = Path(__file__).resolve().parents[2]
COMMAND = Path(sys.executable).with_name("dreamcoder")


def add(a: int, b: int) -> int:
    return a + b


def mul(a: int, b: int) -> int:
    return a * b


def arithmetic(**options):
    language = dc.Language(**options)
    language.constant("1", 1)
    language.primitive(add)
    language.primitive(mul)
    return language


def task(name, function, inputs=(0, 1, 2, 3, 5, 8, 13), **options):
    return dc.Task(name, [((x,), function(x)) for x in inputs], **options)


def polynomials():
    """Tasks that share "the square of, plus one"."""
    inner = {"x": lambda x: x, "x+1": lambda x: x + 1, "2x": lambda x: 2 * x, "xx": lambda x: x * x}
    outer = {"": lambda y, x: y, "+x": lambda y, x: y + x, "*x": lambda y, x: y * x}
    return [
        task(f"({a}^2+1){b}", lambda x, f=f, g=g: g(f(x) ** 2 + 1, x))
        for a, f in inner.items()
        for b, g in outer.items()
    ]


def run(*arguments, **options):
    return subprocess.run(arguments, capture_output=True, text=True, timeout=120, **options)
