"""Every mistake raises an exception that names it."""

from collections.abc import Callable

import dreamcoder as dc
import pytest
from languages import add, arithmetic, task


def no_parameter(a, b: int) -> int: ...
def no_result(a: int): ...
def bare_list(xs: list) -> int: ...
def union(x: int | str) -> int: ...
def bare_callable(f: Callable) -> int: ...
def unknown(x: "Missing") -> int: ...  # noqa: F821
def variadic(*xs: int) -> int: ...
def functions(fs: list[Callable[[int], int]]) -> int: ...


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (no_parameter, "parameter `a` has no annotation"),
        (no_result, "no return annotation"),
        (bare_list, r"as in list\[int\]"),
        (union, "is not one type"),
        (bare_callable, "Callable needs its parameters"),
        (unknown, "Missing"),
        (variadic, "`xs` is not positional"),
        (functions, "only be a primitive's own parameter"),
    ],
)
def test_a_bad_annotation_names_its_primitive(function, message):
    with pytest.raises(TypeError, match=f"`{function.__name__}`.*{message}"):
        dc.Language().primitive(function)


@pytest.mark.parametrize(
    ("action", "error", "message"),
    [
        (lambda: arithmetic().primitive(add), ValueError, "`add` is defined twice"),
        (lambda: dc.Language("list").primitive(add, name="+"), ValueError, r"already has `\+`"),
        (lambda: dc.Language().primitive(add, name="a b"), ValueError, "cannot be a name"),
        (lambda: dc.Language().primitive(add, type="int -> int"), TypeError, "has 1 parameters"),
        (lambda: dc.Language().primitive(lambda: 1), TypeError, "name="),
        (lambda: dc.Language().constant("c", "a", type="int"), TypeError, "`c`: expected int"),
        (lambda: dc.Language("lists"), ValueError, "choose from list, "),
        (lambda: dc.Language("logo").primitive(abs, type="turtle -> turtle"), TypeError, "own"),
        (lambda: dc.Task("t", [(1, 2)]), TypeError, "example 1 must be a tuple of inputs"),
        (lambda: dc.Task("t", []), ValueError, "no examples"),
        (lambda: dc.Task("t", [((1,), 2)], "int ->"), ValueError, "task 't': its type"),
        (lambda: dc.learn(arithmetic(), []), ValueError, "no tasks"),
        (lambda: dc.learn(arithmetic(), [task("a", abs)] * 2), ValueError, "called 'a'"),
        (lambda: dc.learn("list", time=-1), ValueError, "time must be"),
        (lambda: dc.learn("list", time=1, steps=1), ValueError, "not both"),
        (lambda: dc.learn("list", threads=0), ValueError, "threads must be"),
        (lambda: dc.learn("list", method="best"), ValueError, "`best`.*no-library"),
        (lambda: dc.learn("list", "missing.json"), FileNotFoundError, "missing.json"),
        (lambda: dc.learn("list", client="tcp://"), TypeError, "Client"),
        (lambda: dc.load("missing"), FileNotFoundError, "missing"),
        (lambda: dc.compress(["(+ 1"]), ValueError, r"program 1: expected `\)`"),
    ],
)
def test_a_bad_call_is_refused(action, error, message):
    with pytest.raises(error, match=message):
        action()


@pytest.mark.parametrize("language", [arithmetic(), "list"])
@pytest.mark.parametrize(
    ("examples", "spelled", "message"),
    [
        ([((1,), 2), (("a",), 2)], None, "example 2.*expected int, found 'a'"),
        ([((1,), True)], "int -> int", "example 1.*expected int, found True"),
        ([((1,), 2), ((1, 2), 3)], None, "example 2.*it has 2 inputs"),
        ([(([1, "a"],), 2)], "list(int) -> int", "expected int, found 'a'"),
        ([(([],), 2)], None, r"only show the type list\(t0\) -> int"),
        ([((2**70,), 2)], None, "63 bits"),
    ],
)
def test_a_task_must_match_its_type(language, examples, spelled, message):
    with pytest.raises(TypeError, match=f"task 'mine'.*{message}"):
        dc.solve(language, dc.Task("mine", examples, spelled))


def test_a_task_that_cannot_be_solved_says_why():
    with pytest.warns(dc.DreamcoderWarning, match="no primitive can produce the type str"):
        assert dc.solve(arithmetic(), task("t", str)) is None


def test_a_wrong_result_is_reported():
    language = arithmetic()
    language.primitive(str, name="wrong", type="int -> int")
    with pytest.warns(dc.DreamcoderWarning, match="`wrong` always failed.*gave a str for an int"):
        dc.solve(language, task("t", lambda x: x + 2))
