"""A language of the user's own gets the engine's witnesses, and may gain primitives."""

import dreamcoder as dc


def test_a_function_that_appends_spells_long_outputs():
    language = dc.Language()
    language.primitive(lambda a, b: a + b, name="join", type="list(int) -> list(int) -> list(int)")
    edits = {"flip": lambda x: x[::-1], "head": lambda x: x[:1], "tail": lambda x: x[1:]}
    for name, edit in (edits | {"order": sorted}).items():
        language.primitive(edit, name=name, type="list(int) -> list(int)")

    def rule(x):
        return x[:1] + sorted(x) + x[1:] + x[-1:] + x[::-1] + x[1:2] + sorted(x)[:1] + x + x[2:]

    lists = [[3, 1, 4, 2], [7, 9, 5], [6, 0, 8, 2, 5], [4, 8, 1, 3]]
    solution = dc.solve(language, dc.Task("long", [((x,), rule(x)) for x in lists]), steps=5_000)
    assert solution([9, 2, 6, 4, 7, 1]) == rule([9, 2, 6, 4, 7, 1])


def test_a_conditional_makes_lists_of_several_cases():
    language = dc.Language()
    language.conditional()
    for name, test in {"negative": lambda x: x < 0, "even": lambda x: x % 2 == 0}.items():
        language.primitive(test, name=name, type="int -> bool")
    changes = {"square": lambda x: x * x, "negate": lambda x: -x, "next": lambda x: x + 1}
    for name, change in changes.items():
        language.primitive(change, name=name, type="int -> int")

    def rule(x):
        return -(x * x) - 1 if x < 0 else (x + 1) ** 2 if x % 2 == 0 else (x * x + 1) ** 2

    task = dc.Task("cases", [((x,), rule(x)) for x in range(-8, 16)])
    solution = dc.solve(language, task, steps=20_000)
    assert [solution(x) for x in (-20, 30, 31)] == [rule(x) for x in (-20, 30, 31)]


def test_a_lookup_has_its_table_read_off_the_examples():
    language = dc.Language()
    language.primitive(lambda s: s[:2], name="prefix", type="str -> str")
    language.lookup("country", str, str)
    names = {"FR": "France", "DE": "Germany"}
    codes = ["FR-12", "DE-7", "FR-903", "DE-55"]
    task = dc.Task("names", [((code,), names[code[:2]]) for code in codes])
    solution = dc.solve(language, task, steps=1_000)
    scope = {"prefix": lambda s: s[:2]}
    exec(solution.to_python(), scope)
    assert solution("DE-1") == scope["program"]("DE-1") == "Germany"
