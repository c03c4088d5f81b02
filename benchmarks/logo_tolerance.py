"""Measures the tolerance that `dreamcoder solver` needs for LOGO targets that Cairo drew.

    python benchmarks/logo_tolerance.py DATA [--dreamcoder target/release/dreamcoder]

DATA holds logo/train.jsonl and logo/test.jsonl. It needs pycairo. It reports

1. the least tolerance, in grey levels, at which each task's own solution is accepted;
2. the same for random drawings, which played no part in choosing the default;
3. how often the default accepts a near miss: a solution after one short stroke too many, which
   Cairo draws differently.

It fails if the default rejects the solution of any task.
"""

import argparse
import json
import random
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import cairo

PIXELS = 28
SIDE = 9.0
STROKE_WIDTH = 0.225
TOLERANCES = range(33)
TURTLE = {"constructor": "turtle", "arguments": []}

Segments = list[list[float]]


@dataclass(frozen=True)
class Drawing:
    """A program and the grey levels that Cairo gives it, by rows from the top."""

    program: str
    levels: list[int]


def render(segments: Segments) -> list[int]:
    """Draws all segments as one shape, with flat ends and no joins, as the original does."""
    surface = cairo.ImageSurface(cairo.FORMAT_A8, PIXELS, PIXELS)
    context = cairo.Context(surface)
    context.translate(0, PIXELS)
    context.scale(PIXELS / SIDE, -PIXELS / SIDE)
    context.set_line_width(STROKE_WIDTH)
    for x1, y1, x2, y2 in segments:
        context.move_to(x1, y1)
        context.line_to(x2, y2)
    context.stroke()
    surface.flush()
    return list(surface.get_data())


def draw(dreamcoder: str, program: str) -> Drawing | None:
    """Gives None for a program that leaves the canvas."""
    command = [dreamcoder, "run", program, "--domain", "logo"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if "leaves the canvas" in result.stderr:
        return None
    result.check_returncode()
    return Drawing(program, render(json.loads(result.stdout)["segments"]))


def accepts(
    dreamcoder: str, program: str, levels: list[int], tolerances: list[int | None]
) -> list[bool]:
    """Says for each tolerance, where None is the default, whether `program` solves the target."""
    tasks = [
        {
            "name": str(tolerance),
            "request": {"constructor": "->", "arguments": [TURTLE, TURTLE]},
            "examples": [{"inputs": [0], "output": levels}],
            "maximumFrontier": 1,
            "specialTask": "LOGO",
            "extras": {"costMatters": False, "tolerance": tolerance},
        }
        for tolerance in tolerances
    ]
    # The window holds one program: the invention, called once.
    request = {
        "DSL": {
            "logVariable": 0,
            "productions": [{"expression": f"#{program}", "logProbability": 0}],
        },
        "tasks": tasks,
        "timeout": 60,
        "lowerBound": 1,
        "upperBound": 2,
    }
    output = subprocess.check_output(
        [dreamcoder, "solver"], input=json.dumps(request), text=True, stderr=subprocess.DEVNULL
    )
    reply = json.loads(output)
    return [bool(reply[str(tolerance)]) for tolerance in tolerances]


def report_needs(dreamcoder: str, title: str, drawings: list[Drawing]) -> int:
    """Prints how many drawings need each tolerance, and returns how many the default rejects."""
    needs: Counter[int] = Counter()
    rejected = 0
    for drawing in drawings:
        default, *accepted = accepts(
            dreamcoder, drawing.program, drawing.levels, [None, *TOLERANCES]
        )
        needs[[*accepted, True].index(True)] += 1
        rejected += not default
    print(f"{title}: the default accepts {len(drawings) - rejected} of {len(drawings)}")
    for tolerance, count in sorted(needs.items()):
        print(f"  {count:4} need {tolerance if tolerance in TOLERANCES else 'more'}")
    return rejected


def report_near_misses(dreamcoder: str, drawings: list[Drawing]) -> None:
    """Prints how many programs with one more short stroke pass for the target."""
    differences: list[tuple[int, bool]] = []
    for target in drawings:
        program = f"(lambda (logo_FWRT logo_epsL logo_ZA (#{target.program} $0)))"
        miss = draw(dreamcoder, program)
        if miss and miss.levels != target.levels:
            difference = max(abs(a - b) for a, b in zip(miss.levels, target.levels, strict=True))
            differences.append((difference, accepts(dreamcoder, program, target.levels, [None])[0]))
    passed = [difference for difference, is_accepted in differences if is_accepted]
    close = sum(difference <= 15 for difference, _ in differences)
    print(
        f"near misses: the default accepts {len(passed)} of {len(differences)}, which differ by at "
        f"most {max(passed, default=0)} levels; {close} are within 15 levels"
    )


def task_drawings(data: Path) -> Iterator[Drawing]:
    """The tasks that fit on the canvas, with their solutions."""
    for name in ["train.jsonl", "test.jsonl"]:
        for line in (data / "logo" / name).read_text(encoding="utf-8").splitlines():
            task = json.loads(line)
            segments: Segments = task["examples"][0]["output"]["segments"]
            if all(0 <= number <= SIDE for segment in segments for number in segment):
                yield Drawing(task["solution"], render(segments))


def random_program(generator: random.Random) -> str:
    """A few moves, each of which may be repeated."""
    body = "$0"
    for _ in range(generator.randint(1, 5)):
        scale = generator.choice(["logo_MULL logo_UL", "logo_DIVL logo_UL", "logo_MULL logo_epsL"])
        turn = f"(logo_DIVA logo_UA {generator.randint(1, 9)})"
        move = (
            f"logo_FWRT ({scale} {generator.randint(1, 3)}) "
            f"(logo_MULA {turn} {generator.randint(1, 9)})"
        )
        count = generator.choice([1, 1, 1, 2, 3, 5, 9])
        body = f"(logo_forLoop {count} (lambda (lambda ({move} $0))) {body})"
    return f"(lambda {body})"


def main() -> int:
    """Prints the three measurements."""
    parser = argparse.ArgumentParser(description="The tolerance that Cairo's LOGO targets need.")
    parser.add_argument("data", type=Path, help="the folder that holds logo/")
    parser.add_argument("--dreamcoder", default="target/release/dreamcoder")
    parser.add_argument("--random", type=int, default=1000, help="how many random drawings")
    arguments = parser.parse_args()
    dreamcoder: str = arguments.dreamcoder

    print(f"Cairo {cairo.cairo_version_string()}")
    tasks = list(task_drawings(arguments.data))
    rejected = report_needs(dreamcoder, "tasks", tasks)
    generator = random.Random(0)
    others = (draw(dreamcoder, random_program(generator)) for _ in range(arguments.random))
    report_needs(dreamcoder, "random drawings", [drawing for drawing in others if drawing])
    report_near_misses(dreamcoder, tasks)
    return 1 if rejected else 0


if __name__ == "__main__":
    sys.exit(main())
