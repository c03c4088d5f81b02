"""A run of a Python language that was stored by an earlier release opens whole."""

import dataclasses
import enum
import fractions
from pathlib import Path

import dreamcoder as dc
import numpy as np
import pytest

FOLDER = Path(__file__).with_name("runs") / "format-1"


class Side(enum.Enum):
    LEFT = 1


@dataclasses.dataclass
class Parcel:
    side: Side
    contents: list


def wrap(parcel: Parcel) -> Parcel:
    return Parcel(parcel.side, [parcel.contents])


def stamp(parcel: Parcel) -> Parcel:
    return Parcel(parcel.side, [*parcel.contents, "stamp"])


def parcels():
    language = dc.Language(name="parcels")
    language.primitive(wrap)
    language.primitive(stamp)
    return language


def tasks():
    contents = [(1, True), {"a": 2.5}, {3}, b"x", 10**30, fractions.Fraction(1, 3), np.eye(2)]
    given = Parcel(Side.LEFT, contents)
    return [dc.Task("sealed", [((given,), stamp(wrap(wrap(given))))])]


@pytest.mark.filterwarnings("error")
def test_every_kind_of_value_is_read_back():
    solution = dc.load(FOLDER, parcels()).solutions["sealed"]
    assert solution.program == "(lambda (stamp (wrap (wrap $0))))"
    assert repr(dc.read_tasks(FOLDER / "train.jsonl", parcels())[0].examples) == repr(
        tasks()[0].examples
    )
