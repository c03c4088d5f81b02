"""A domain that is written once, in Python, and what the wheel installs."""

import json
import math
import shutil
import sys

import dreamcoder as dc
import pytest
from languages import COMMAND, run

TASK = dc.Task("4x + 2", [((0,), 2), ((1,), 6), ((3,), 14)])


def dbl(x: int) -> int:
    return 2 * x


def inc(x: int) -> int:
    return x + 1


def half(x: int) -> int:
    if x % 2:
        raise ValueError("odd")
    return x // 2


def language_of(*functions):
    language = dc.Language()
    for function in functions:
        language.primitive(function)
    return language


@pytest.mark.parametrize("functions", [(dbl, inc), (dbl, inc, half)])
@pytest.mark.filterwarnings("error")
def test_a_domain_is_written_once(functions):
    solution = dc.solve(language_of(*functions), TASK)
    assert solution.program == "(lambda (dbl (inc (dbl $0))))"
    assert solution.log_prior == pytest.approx(-4 * math.log(len(functions) + 1))
    assert solution(10) == 42
    assert str(solution) == "(λ (x) (dbl (inc (dbl x))))"


def test_a_primitive_that_always_raises_is_reported():
    def inc(x: int) -> int:
        return y + 1  # noqa: F821

    message = r"`inc` always failed.*NameError: name 'y' is not defined.*test_cases.py, line \d+"
    with pytest.warns(dc.DreamcoderWarning, match=message) as caught:
        assert dc.solve(language_of(dbl, inc), TASK, time=0.3) is None
    assert [warning.filename for warning in caught] == [__file__]


@pytest.mark.parametrize("spelled", ["pair(int, bool) -> pair(bool, int)", None])
def test_users_have_their_own_type_constructors(spelled):
    language = dc.Language()
    language.primitive(lambda a, b: (a, b), name="mk", type="t0 -> t1 -> pair(t0, t1)")
    language.primitive(lambda p: p[0], name="fst", type="pair(t0, t1) -> t0")
    language.primitive(lambda p: p[1], name="snd", type="pair(t0, t1) -> t1")
    examples = [(((3, True),), (True, 3)), (((7, False),), (False, 7))]
    solution = dc.solve(language, dc.Task("swap", examples, spelled))
    assert solution.program == "(lambda (mk (snd $0) (fst $0)))"
    assert solution.log_prior == pytest.approx(-math.log(192))
    assert repr(solution((5, True))) == "(True, 5)"
    assert solution.type == "pair(int, bool) -> pair(bool, int)"


def test_a_broken_type_is_refused_at_once():
    with pytest.raises(ValueError, match=r"`fst`.*expected `\)`"):
        dc.Language().primitive(lambda p: p[0], name="fst", type="pair(t0, t1 -> t0")


def test_the_wheel_needs_nothing_else(folder):
    script = """if True:
        import sys, dreamcoder as dc
        language = dc.Language()
        @language.primitive
        def dbl(x: int) -> int: return 2 * x
        @language.primitive
        def inc(x: int) -> int: return x + 1
        print(dc.solve(language, dc.Task("t", [((0,), 2), ((1,), 6), ((3,), 14)]))(10))
        print([name for name in ("numpy", "distributed", "pickle") if name in sys.modules])
    """
    assert run(sys.executable, "-I", "-c", script, env={}).stdout == "42\n[]\n"

    examples = [{"inputs": [x], "output": x + 1} for x in (3_000_000_000, 5_000_000_000)]
    (folder / "next.json").write_text(json.dumps({"name": "next", "examples": examples}))
    alone = shutil.copy(COMMAND, folder)
    answer = json.loads(
        run(alone, "solve", "next.json", "--domain", "list", "--json", env={}).stdout
    )
    assert answer["program"] in ("(lambda (+ $0 1))", "(lambda (+ 1 $0))")
    assert run(alone, "solve", "missing.json", "--domain", "list").returncode == 2


def test_the_solver_works_through_a_link_and_says_why_it_failed(folder):
    def solver(request):
        return run(folder / "solver", input=request and json.dumps(request))

    (folder / "solver").symlink_to(COMMAND)
    integer = {"constructor": "int", "arguments": []}
    productions = [{"expression": name, "logProbability": 0.0} for name in "01+"]
    task = {
        "name": "odd",
        "request": {"constructor": "->", "arguments": [integer, integer]},
        "examples": [{"inputs": [x], "output": 2 * x + 1} for x in (2, 4, 0)],
        "maximumFrontier": 5,
    }
    grammar = {"logVariable": 0.0, "productions": productions}
    request = {"DSL": grammar, "tasks": [task], "timeout": 5}

    best = max(json.loads(solver(request).stdout)["odd"], key=lambda found: found["logPrior"])
    assert (best["logLikelihood"], best["logPrior"]) == (0, pytest.approx(-5 * math.log(4)))
    assert run(COMMAND, "run", best["program"], "100", "--domain", "list").stdout == "201\n"
    assert json.loads(solver({**request, "upperBound": 6}).stdout)["odd"] == []

    triple = {
        **grammar,
        "productions": [*productions, {"expression": "triple", "logProbability": 0}],
    }
    refusals = [
        ({**request, "DSL": triple}, "triple"),
        ("", "empty"),
        ({"DSL": grammar, "timeout": 5}, "tasks"),
    ]
    for bad, cause in refusals:
        result = solver(bad)
        assert (result.returncode, result.stdout, cause in result.stderr) == (2, "", True)
