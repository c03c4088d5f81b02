"""Exits with 0 if cvc5 solves the SyGuS version 1 problem in the file that is named."""

import re
import sys

import cvc5


def version_2(problem: str) -> str:
    """The same problem in the only version that cvc5 reads."""
    for old, new in [("str.to.int", "str.to_int"), ("int.to.str", "str.from_int")]:
        problem = problem.replace(old, new)
    problem = re.sub(r"\(declare-var [^)]*\)", "", problem)
    symbols = re.findall(r"\((Start|nt\w+) (String|Int|Bool)\s", problem)
    declared = " ".join(f"({name} {sort})" for name, sort in symbols)
    return re.sub(r"\(\s*\(Start ", f"({declared}) ((Start ", problem, count=1)


def solves(problem: str) -> bool:
    solver = cvc5.Solver(cvc5.TermManager())
    solver.setOption("sygus", "true")
    # Incremental solving, which the package does by default, halves what it solves in time.
    solver.setOption("incremental", "false")
    parser = cvc5.InputParser(solver)
    parser.setStringInput(cvc5.InputLanguage.SYGUS_2_1, version_2(problem), "problem")
    replies = ""
    while not (command := parser.nextCommand()).isNull():
        replies += command.invoke(solver, parser.getSymbolManager())
    return "define-fun" in replies


with open(sys.argv[1], encoding="utf-8") as file:
    sys.exit(0 if solves(file.read()) else 3)
