"""Nothing changes meaning in silence: versions of a language, settings, and poor fits."""

import json
import math
import shutil

import dreamcoder as dc
import pytest
from languages import ROOT

SQUARE = dc.Task("square", [((x,), x * x) for x in (2, 3, 7, 11)])
PRIME = dc.Task("prime", [((x,), x in (2, 3, 5, 7, 11, 13, 17, 19, 23)) for x in range(25)])


def source(solution):
    scope = {}
    exec(solution.to_python(), scope)
    return scope["program"]


def test_the_built_in_languages_are_true_unless_the_papers_are_asked_for():
    true, paper = dc.Model("list"), dc.Model(dc.Language("list", paper=True))
    with pytest.raises(ValueError, match="fails"):
        true.solve(SQUARE, steps=1000)(3_000_000_000)
    assert paper.solve(SQUARE, steps=1000)(3_000_000_000) < 0
    for model, largest in ((true, 2**61 - 1), (paper, 199)):
        solution = model.solve(PRIME, steps=1000)
        numbers = [*range(-3, 2000), 3_215_031_751, 2**61 - 1]
        primes = list(filter(solution, numbers))
        assert primes == list(filter(source(solution), numbers)) and primes[-1] == largest
    for base in (None, "arc"):
        with pytest.raises(ValueError, match="paper"):
            dc.Language(base, paper=True)


def test_a_stored_run_keeps_its_language(folder):
    shutil.copytree(ROOT / "crates/dreamcoder/tests/runs/format-3-physics", "old")
    circle = dc.Task("circle", [((float(r),), 3.14 * r * r) for r in range(1, 9)])
    for language in (None, "physics", dc.Language("physics", paper=True)):
        solution = dc.load("old", language).solve(circle, steps=50_000)
        assert solution(1.0) == source(solution)(1.0) == 3.14
    dc.learn("physics", "old/train.jsonl", out="old", resume=True, iterations=3)
    assert json.loads((folder / "old/run.json").read_text())["paper"] is True

    area = dc.Task("area", [((float(r),), math.pi * r * r) for r in range(1, 9)])
    dc.learn("physics", [area], steps=50_000, iterations=1, out="new")
    assert source(dc.load("new").solutions["area"])(1.0) == math.pi
    with pytest.raises(ValueError, match="paper"):
        dc.load("new", dc.Language("physics", paper=True))


def test_solutions_are_checked_again_when_a_primitive_has_changed():
    def language(step):
        language = dc.Language("list")
        language.primitive(lambda x: x + step, name="shift", type="int -> int")
        return language

    tasks = [dc.Task("shift", [((x,), x + 1234) for x in range(9)])]
    assert dc.learn(language(1234), tasks, steps=500, iterations=1, out="run").solutions
    with pytest.warns(dc.DreamcoderWarning, match="no longer fit"):
        dc.load("run", language(7))
    with pytest.warns(dc.DreamcoderWarning, match="no longer fit"):
        assert not dc.learn(language(7), tasks, out="run", resume=True).solutions


def test_a_setting_without_effect_is_refused():
    for base in ("regression", "tower"):
        with pytest.raises(ValueError, match="no checker or likelihood"):
            dc.Language(base).checker(lambda output, result: True)
    with pytest.raises(ValueError, match="`constants` has no effect"):
        dc.solve("list", dc.Task("t", [((1,), 2)], constants=["a.sl"]))
    with pytest.raises(ValueError, match="test_time has no effect"):
        dc.learn("list", [SQUARE], test_time=1)


def test_the_best_of_poor_fits_is_doubtful():
    language = dc.Language("list")
    language.likelihood(lambda output, result: -float((output - result) ** 2) / 8)
    noisy = dc.Task("noisy", [((x,), x * x + x % 3 - 1) for x in range(2, 14)])
    beyond = dc.Task("beyond", [((x,), x**7 * 31 % 1009) for x in range(2, 14)])
    exact, near, poor = (dc.solve(language, one, steps=3000) for one in (SQUARE, noisy, beyond))
    assert [one.is_doubtful for one in (exact, near, poor)] == [False, False, True]
    assert exact.log_likelihood == 0 > near.log_likelihood > poor.log_likelihood


def test_a_file_of_a_folder_that_is_no_task_is_passed_over(folder):
    for name, constraint in (("a", '(= (f "x") "y")'), ("b", "(= (f s) s)")):
        text = f"(synth-fun f ((s String)) String) (constraint {constraint})"
        (folder / f"{name}.sl").write_text(text)
    with pytest.warns(dc.DreamcoderWarning, match=r"b\.sl"):
        assert [task.name for task in dc.read_tasks(folder)] == ["a.sl"]
