"""What may be a value, and what a primitive may do with it."""

import collections
import dataclasses
import datetime
import enum
import fractions
import functools
import itertools
import threading
import time
from collections.abc import Callable
from typing import Generic, NamedTuple, NewType, TypeVar

import dreamcoder as dc
import numpy as np
import numpy.typing as npt
import pytest
from languages import arithmetic, task

T, U = TypeVar("T"), TypeVar("U")
STEPS = 20_000


@dataclasses.dataclass
class Point:
    x: int
    y: int

    @functools.cached_property
    def norm(self):
        return abs(self.x) + abs(self.y)


@dataclasses.dataclass(frozen=True, slots=True)
class Frozen:
    points: tuple[Point, ...]


class Plain:
    def __init__(self, content):
        self.content = content


class Slotted:
    __slots__ = ("__hidden",)
    __hash__ = None

    def __init__(self, hidden):
        self.__hidden = hidden

    def __repr__(self):
        return f"Slotted({self.__hidden})"


class Color(enum.Enum):
    RED = "r"


class Named(NamedTuple):
    first: int
    second: str


@dataclasses.dataclass
class Box(Generic[T]):
    content: T


VALUES = [
    *(True, 7, -(2**58), 2.5, "", 'é\n"', [], [[1], []], [True, False], (1, ("a", None)), b"\0"),
    *({1: "a", 0: "b"}, {"b", "a"}, frozenset({(1, 2)}), (10**40, float("inf")), 2 + 1j),
    *(Point(-1, -2), Frozen((Point(1, 2),)), Slotted(3), Color.RED, Named(1, "x"), Box(False)),
    *(fractions.Fraction(1, 3), datetime.date(2020, 2, 29), collections.deque([1, 2], 5)),
    *(collections.Counter("aab"), collections.OrderedDict(b=1, a=2), range(3)),
    *(np.eye(2), np.zeros((0, 3), "uint8"), np.array([True]), np.array(["ab"])),
]


def shown(value):
    return repr(sorted(value)) if isinstance(value, set) else repr(value)


@pytest.mark.parametrize("value", VALUES, ids=shown)
def test_a_polymorphic_primitive_sees_the_value_itself(value):
    def show(x: T) -> str:
        return shown(x)

    language = dc.Language()
    language.primitive(show)
    language.primitive(lambda x: [x], name="wrap", type="thing -> list(thing)")
    examples = [((value,), shown(value))]
    assert dc.solve(language, dc.Task("show", examples, "thing -> str"), steps=STEPS)(1) == "1"
    wrapped = dc.Task("wrap", [((value,), [value])], "thing -> list(thing)")
    assert dc.solve(language, wrapped, steps=STEPS).program == "(lambda (wrap $0))"


def test_annotations_give_types():
    language, Name = dc.Language(), NewType("Name", str)

    class Local:
        pass

    @language.primitive
    def a(f: Callable[[T, U], bool], xs: list[T], pair: tuple[U, float]) -> "Local | None": ...

    @language.primitive(name="b?")
    def b(
        xs: tuple[int, ...], grid: npt.NDArray[np.int8], box: Box[Name], k=3
    ) -> dict[str, int]: ...

    @language.primitive
    def c(f: Callable[[int], int]) -> Callable[[str], bool]: ...

    language.primitive(Point)
    language.constant("nil", [])
    language.constant("unit", (1, "a"))
    assert language.primitives == {
        "a": "(t0 -> t1 -> bool) -> list(t0) -> tuple(t1, real) -> Local",
        "b?": "tuples(int) -> ndarray -> Box(Name) -> dict(str, int)",
        "c": "(int -> int) -> str -> bool",
        "Point": "int -> int -> Point",
        "nil": "list(t0)",
        "unit": "tuple(int, str)",
    }


def test_primitives_may_change_their_arguments():
    def step(p: Point) -> Point:
        p.x += p.norm * 0 + 1
        return p

    def join(a: Point, b: Point) -> Point:
        return Point(a.x + b.x, a.y * b.y)

    language = dc.Language()
    language.primitive(step)
    language.primitive(join)
    points = [Point(-1, 2), Point(-2, 3), Point(4, 5)]
    solution = dc.solve(language, task("t", lambda p: Point(2 * p.x + 1, p.y**2), points))
    exported, given = {"step": step, "join": join}, Point(10, 10)
    exec(solution.to_python(), exported)
    assert solution(given) == exported["program"](given) == Point(21, 100)
    assert given == Point(10, 10)


def test_arrays_compare_by_their_elements():
    def flip(a: np.ndarray) -> np.ndarray:
        return a[::-1]

    def turn(a: np.ndarray) -> np.ndarray:
        return np.rot90(a).astype("int8")

    def total(a: np.ndarray) -> int:
        return a.sum()

    language = dc.Language()
    for function in (flip, turn, total):
        language.primitive(function)
    grids = list(np.random.default_rng(0).integers(9, size=(3, 2, 3)))
    tasks = [task("transpose", np.transpose, grids), task("sum", np.sum, grids)]
    model = dc.learn(language, tasks, steps=STEPS, iterations=1)
    assert model.solutions["transpose"](np.array([[1, 2]])).tolist() == [[1], [2]]
    assert model.solutions["sum"](np.ones((2, 2), int)) == 4
    assert model.cycles[0]["fantasies"] > 0


def test_a_huge_array_fails_its_candidate():
    language = arithmetic()
    language.primitive(lambda n: np.broadcast_to(n, 10**12), name="sea", type="int -> ndarray")
    language.primitive(len, type="ndarray -> int")
    assert dc.solve(language, task("t", lambda x: 10**12), steps=100) is None


def test_floats_compare_up_to_rounding():
    language = dc.Language()
    language.primitive(lambda a, b: a + b, name="add", type="float -> float -> float")
    language.constant("tenth", 0.1)
    solution = dc.solve(language, task("t", lambda x: 0.3 + x, [0, 1, 2.5]), steps=STEPS)
    assert solution(1) == pytest.approx(1.3)
    assert dc.solve(language, task("t", lambda x: 0.3000001 + x, [0, 1]), steps=STEPS) is None


def test_a_class_decides_its_own_equality():
    class Angle:
        def __init__(self, degrees):
            self.degrees = degrees

        def __eq__(self, other):
            return (self.degrees - other.degrees) % 360 == 0

    def turn(angle: Angle) -> Angle:
        return Angle(angle.degrees + 90)

    language = dc.Language()
    language.primitive(turn)
    back = task("back", lambda a: Angle(a.degrees - 90), [Angle(0), Angle(45)])
    assert dc.solve(language, back, steps=STEPS).program == "(lambda (turn (turn (turn $0))))"


def test_higher_order_primitives_call_back():
    language = arithmetic()

    @language.primitive
    def each(f: Callable[[T], U], xs: list[T]) -> list[U]:
        return [f(x) for x in xs]

    @language.primitive
    def twice(f: Callable[[int], int]) -> Callable[[int], int]:
        return lambda x: f(f(x))

    lists = [[1, 2, 3], [5], [4, 7]]
    solution = dc.solve(language, task("t", lambda xs: [(x * x + 1) ** 2 + 1 for x in xs], lists))
    assert "twice" in solution.program
    assert solution([10]) == [10202]


def test_the_search_reasons_backward_through_arithmetic():
    """Going only forward takes 10,000 steps."""
    target = task("t", lambda x: x * x * (x * x * x + x + 1) + x, range(2, 12))
    assert dc.solve(arithmetic(), target, steps=4_000)(20) == 400 * 8021 + 20


def test_a_callback_cannot_be_kept():
    language, kept = dc.Language(), []

    @language.primitive
    def keep(f: Callable[[int], int], x: int) -> int:
        kept.append(f)
        return kept[0](x)

    dc.solve(language, task("t", lambda x: x + 1), steps=100)
    with pytest.raises(RuntimeError, match="before it returns"):
        kept[0](1)


def test_calls_are_remembered_within_a_search_and_not_between():
    calls, offset, language = collections.Counter(), 1, dc.Language()

    @language.primitive
    def plus(a: int, b: int) -> int:
        calls[a, b] += 1
        return (a + b + offset) % 50

    assert dc.solve(language, task("noise", lambda x: 99), steps=STEPS) is None
    assert len(calls) > 100
    assert set(calls.values()) == {1}
    offset = 2
    assert dc.solve(language, task("t", lambda x: 2 * x + 2)).program == "(lambda (plus $0 $0))"


def test_a_runaway_primitive_costs_only_its_candidate():
    language = arithmetic(timeout=0.05)

    @language.primitive
    def upto(n: int) -> list[int]:
        if n > 10**6:
            raise SystemExit("it would have taken all the memory")
        return list(range(n))

    @language.primitive
    def power(a: int, b: int) -> int:
        if b > 10**6 and abs(a) > 1:
            raise SystemExit("it would never have ended")
        return a**b

    @language.primitive
    def spin(n: int) -> int:
        return next(x for x in itertools.count() if n != 1)

    language.primitive(len, type="list(int) -> int")
    large = task("t", lambda x: x + 3, [3_000_000_000, 5_000_000_000])
    assert dc.solve(language, large, steps=STEPS)(1) == 4


@pytest.mark.filterwarnings("ignore:.*was not searched")
def test_a_slow_primitive_does_not_overrun_the_time():
    language = arithmetic(timeout=100)

    @language.primitive
    def slow(n: int) -> int:
        while True:
            time.sleep(0.01)

    start = time.monotonic()
    dc.solve(language, task("noise", lambda x: -x), time=0.2)
    assert time.monotonic() - start < 10


def test_a_primitive_that_changes_its_mind_gives_no_answer():
    language, counters = dc.Language(), collections.defaultdict(itertools.count)
    language.primitive(lambda x: x + 1 + next(counters[x]), name="drift", type="int -> int")
    with pytest.warns(dc.DreamcoderWarning, match="same result each time"):
        assert dc.solve(language, task("t", lambda x: x + 1, [1]), steps=100) is None


class Incomparable:
    __hash__ = None

    def __eq__(self, other):
        raise ValueError("ambiguous")


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (Incomparable, "Incomparable cannot be compared"),
        (lambda: Plain(threading.Lock()), "lock cannot be compared or stored"),
        (lambda: Plain(lambda: 0), "is no data"),
    ],
)
def test_a_value_that_cannot_be_compared_is_refused(make, message):
    language = arithmetic()
    language.primitive(lambda n: make(), name="make", type="int -> thing")
    language.primitive(lambda thing: 2, name="measure", type="thing -> int")
    with pytest.raises(TypeError, match=f"task 't'.*{message}"):
        dc.solve(language, dc.Task("t", [((1,), make())], "int -> thing"))
    with pytest.raises(TypeError, match=message):
        dc.solve(language, task("noise", lambda x: -x), time=60)


def test_a_value_that_holds_itself_is_refused():
    ring = Plain([])
    ring.content.append(ring)
    with pytest.raises(TypeError, match="holds itself"):
        dc.solve(arithmetic(), dc.Task("t", [((ring,), 1)]))
