"""The list language in Rust, in Python, and under a plain Python enumerator. Nothing is learned."""

import argparse
from pathlib import Path

import dreamcoder as dc
from list_language import language
from plain_enumerator import Enumerator


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with list/train.jsonl and test.jsonl")
    parser.add_argument("--time", type=float, default=1.0, help="seconds for each task")
    arguments = parser.parse_args()
    files = (arguments.data / "list" / name for name in ("train.jsonl", "test.jsonl"))
    tasks, seconds = [task for file in files for task in dc.read_tasks(file)], arguments.time

    def show(name: str, results: list[tuple[bool, int]]) -> None:
        # Only an unsolved task counts all its candidates.
        tried = [steps for is_solved, steps in results if not is_solved]
        rate = sum(tried) / (len(tried) * seconds)
        solved = len(results) - len(tried)
        print(f"{name}: {solved} of {len(results)} solved, {rate:,.0f} candidates a second")

    for name, model in [("Rust", dc.Model("list")), ("Python", dc.Model(language))]:
        attempts = model.solve_all(tasks, time=seconds, threads=1, progress=False)
        show(name, [(one.solution is not None, one.steps or 0) for one in attempts])
    show("plain enumerator", [Enumerator(language, task).solve(seconds) for task in tasks])


if __name__ == "__main__":
    main()
