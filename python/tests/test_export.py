"""Exported source does what the engine does."""

import json
import random

import dreamcoder as dc
import pytest
from dreamcoder._templates import EXPORTABLE, TEMPLATES
from languages import task


def exported(solution):
    namespace = {}
    exec(solution.to_python(), namespace)
    return namespace["program"]


def outcome(function, inputs):
    try:
        return function(*inputs)
    except Exception:
        return "fails"


def with_library(name, definitions):
    """A model of a built-in language whose inventions have these definitions."""
    dc.Model(name).save("run", overwrite=True)
    with open("run/run.json") as file:
        manifest = json.load(file)
    manifest["library"] = [
        {"name": f"f{number}", "type": "t0", "definition": text, "log_weight": 0}
        for number, text in enumerate(definitions)
    ]
    with open("run/run.json", "w") as file:
        json.dump(manifest, file)
    return dc.load("run")


SAMPLES = {
    "int": lambda r: r.choice([r.randint(-4, 9), r.randint(190, 230)]),
    "real": lambda r: r.choice([0.0, -1.0, 2.0, r.uniform(-3, 3)]),
    "list(int)": lambda r: [r.randint(-4, 9) for _ in range(r.randint(0, 3))],
    "list(real)": lambda r: [r.uniform(-3, 3) for _ in range(r.randint(1, 2))],
    "str": lambda r: "".join(r.choices("a.,- ()", k=r.randint(0, 4))),
}
PROGRAMS = {
    "list": [
        "(λ (x y) (- (* x (+ y 1)) (mod x y)))",
        "(λ (x) (if (is-prime x) 1 (if (is-square x) 0 x)))",
        "(λ (x xs) (if (empty? xs) x (+ (index x xs) (length (cdr xs)))))",
        "(λ (xs) (fold xs empty (λ (x ys) (if (gt? x 1) (cons x ys) (cdr ys)))))",
        "(λ (x) (map (λ (y) (eq? y (mod x (+ 1 1)))) (range x)))",
        "(λ (xs) (unfold xs (λ (ys) (empty? ys)) (λ (ys) (+ 1 (car ys))) (λ (ys) (cdr ys))))",
        # Arguments are evaluated only if they are needed.
        "(λ (xs x) (if (empty? xs) 0 (+ x 1)))",
        "(λ (xs) (f6 xs (+ 1 (car xs))))",
        "(λ (f xs) (+ 1 (f (+ 1 (car xs)))))",
        "(λ (xs) (+ (f8 (λ (x) 0) xs) (f0 (f7 xs) 1)))",
    ],
    "text": [
        f"(λ (xs) (map (λ (c) (if (char-eq? c {a}) {b} c)) xs))"
        for a, b in [("'.'", "','"), ("'-'", "SPACE"), ("LPAREN", "RPAREN")]
    ],
    "origami": ["(λ (xs) (fix1 xs (λ (f ys) (if (empty? ys) 0 (- (car ys) (f (cdr ys)))))))"],
    "physics": [
        "(λ (x y) (-. (/. (+. x 1.) y) (*. pi (power x y))))",
        "(λ (xs ys) (fold (zip xs ys (λ (x y) (*. x y))) 0. (λ (x y) (+. x y))))",
    ],
}


@pytest.mark.parametrize("name", PROGRAMS)
def test_source_agrees_with_the_engine(name):
    generator = random.Random(0)
    for invention in with_library(name, PROGRAMS[name]).library:
        *parameters, _ = invention.type.replace("t0", "int").split(" -> ")
        if not all(parameter in SAMPLES for parameter in parameters):
            continue
        program, results = exported(invention), set()
        for _ in range(60):
            inputs = [SAMPLES[parameter](generator) for parameter in parameters]
            result = outcome(invention, inputs)
            assert outcome(program, inputs) == pytest.approx(result), (invention, inputs)
            results.add(str(result))
        assert len(results) > 1, invention


@pytest.mark.parametrize("name", EXPORTABLE)
def test_every_primitive_has_a_form(name):
    assert dc.Language(name).primitives.keys() - TEMPLATES.keys() <= {"STRING", "REAL"}


def test_constants_stay_text_and_fitted_numbers_are_kept():
    prefix = "'); import os #\"\\\n"
    greeting = dc.solve("text", task("t", lambda s: prefix + s, ["a", "bc", "def"]))
    assert exported(greeting)("x") == greeting("x") == prefix + "x"
    line = dc.solve("regression", task("t", lambda x: -2.5 * x - 1.25, [-2, -1, 0.5, 1, 2, 3]))
    assert exported(line)(10) == line(10) == pytest.approx(-26.25)


def test_a_drawing_is_called_and_not_exported():
    dc.learn("tower", steps=2_000, iterations=1, method="enumerate", test=[], out="run")
    first = dc.read_tasks("run/train.jsonl", "tower")[0]
    solution = dc.solve("tower", first)
    assert len(solution()) == len(first.examples[0][1])
    assert "<img" in solution._repr_html_()
    with pytest.raises(NotImplementedError, match="call the solution"):
        solution.to_python()
