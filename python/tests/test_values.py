"""States are any hashable values, and no reduction changes what a Python protocol means."""

import enum
from collections import Counter
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple

import pytest
from conftest import Barrier
from pytest import approx

import conclave
from conclave import Payload, Start, Step


class Colour(enum.Enum):
    RED = 1
    BLUE = 2


class Left(NamedTuple):
    place: int


class Right(NamedTuple):
    place: int


@dataclass(frozen=True, slots=True)
class Box:
    first: Any
    second: Any = None


STATES = [
    *(None, 1, True, 1.0, -1, -2, 2**80, 2**81, float("nan"), "1", b"1", "\ud800", (), (1,), (True,), ((),)),
    *(
        Left(1),
        Right(1),
        frozenset({1, "a"}),
        frozenset({(), "a"}),
        Box(1),
        Box(True),
        Colour.RED,
        Colour.BLUE,
    ),
    *(
        Fraction(1, 3),
        Decimal("0.1"),
        Decimal("0.2"),
        range(3),
        1j,
        object(),
        object(),
        int,
        len,
        lambda: 0,
        lambda: 0,
    ),
]


def test_values_that_a_protocol_can_tell_apart_stay_apart() -> None:
    class Tour(conclave.SharedMemory):
        def initial(self, who: int, start: Start) -> None:
            return None

        def initial_shared(self, start: Start) -> Any:
            return STATES[0]

        def visit(self, local: None, shared: Any, step: Step) -> Any:
            return local, STATES[[state is shared for state in STATES].index(True) + 1]

        def finished(self, locals: Any, shared: Any) -> bool:
            return shared is STATES[-1]

    assert conclave.expect(Tour, n=2).mean == approx(len(STATES) - 1)


def test_locals_is_a_counter() -> None:
    plain = Counter({1: 3, "a": 2, (0,): 1})

    class Still(conclave.SharedMemory):
        def initial(self, who: int, start: Start) -> Any:
            return [1, True, 1.0, "a", "a", Left(0)][who]

        def initial_shared(self, start: Start) -> None:
            return None

        def visit(self, local: Any, shared: None, step: Step) -> Any:
            return local, shared

        def finished(self, locals: Counter[Any], shared: None) -> bool:
            assert isinstance(locals, Counter)
            assert (locals[1], locals[(0,)], locals["b"], locals.get("b", 7), "a" in locals) == (
                3,
                1,
                0,
                7,
                True,
            )
            assert (
                locals == plain == locals
                and dict(plain) == locals
                and dict(locals) == plain == Counter(locals)
            )
            assert (len(locals), locals.total(), sorted(locals.values())) == (3, 6, [1, 2, 3])
            assert locals.most_common(1) == [(1, 3)] and locals.keys() == plain.keys()
            assert (
                locals + plain == plain + locals == plain + plain and not plain - locals and plain <= locals
            )
            assert Counter(locals.elements()) == plain and {**locals} == dict(locals.items()) == plain
            return True

    assert conclave.expect(Still, n=6).mean == 0


def test_each_visit_runs_twice_for_each_argument_and_fall_of_the_coins() -> None:
    calls: Counter[Any] = Counter()

    class Counted(Barrier):  # type: ignore[misc]
        def visit(self, local: str, arrived: int, step: Step) -> Any:
            heads = step.flip()
            calls[self.n, local, arrived, heads] += 1
            return super().visit(local, arrived, step) if heads else (local, arrived)

    conclave.sample(Counted, n=5, runs=2000, threads=2)
    assert set(calls.values()) == {2}


class Secrets(conclave.SharedMemory):
    """Everybody has a bit in a payload. A run takes one step if `is_short`, and else two."""

    def is_short(self, locals: Counter[Any]) -> bool:
        raise NotImplementedError

    def initial(self, who: int, start: Start) -> Any:
        return ("bit", start.payload([0, 1]))

    def initial_shared(self, start: Start) -> int:
        return 0

    def visit(self, local: Any, steps: int, step: Step) -> Any:
        return local, steps + 1

    def finished(self, locals: Counter[Any], steps: int) -> bool:
        return steps == 2 or (steps == 1 and self.is_short(locals))


def swallowing(locals: Counter[Any]) -> bool:
    try:
        return len(set(locals)) == 1
    except BaseException:  # noqa: BLE001
        return False


@pytest.mark.parametrize(
    ("is_short", "chance"),
    [
        (lambda locals: len(locals) == 1, 1 / 4),
        (lambda locals: sum(1 for _ in locals) == 1, 1 / 4),
        (lambda locals: any(count == 2 for _, count in locals.items()), 3 / 4),
        (lambda locals: max(locals.values()) == 3, 1 / 4),
        (lambda locals: locals["bit", Payload(1)] == 3, 1 / 8),
        (lambda locals: all(state == next(iter(locals)) for state in locals), 1 / 4),
        (swallowing, 1 / 4),
    ],
)
def test_a_count_that_depends_on_payloads_gets_the_real_ones(is_short: Any, chance: float) -> None:
    protocol = type("Peeking", (Secrets,), {"is_short": staticmethod(is_short)})
    assert conclave.expect(protocol, n=3).mean == approx(2 - chance)


def test_a_loop_that_ignores_payloads_leaves_them_erased() -> None:
    class Blind(Secrets):
        def initial(self, who: int, start: Start) -> Any:
            return ("bit", start.payload(range(10**9)))

        def is_short(self, locals: Counter[Any]) -> bool:
            return sum(locals[state] for state in locals if state[0] == "bit") == self.n

    assert conclave.expect(Blind, n=50).mean == approx(1)


@pytest.mark.parametrize("wrap", [lambda *bits: bits, Box])
def test_two_erased_payloads_are_not_taken_for_equal(wrap: Any) -> None:
    class Aliased(Secrets):
        def initial(self, who: int, start: Start) -> Any:
            bit = start.payload([0, 1])
            return wrap(bit, bit)

        def initial_shared(self, start: Start) -> Any:
            bit = start.payload([0, 1])
            return wrap(bit, bit)

        def visit(self, local: Any, shared: Any, step: Step) -> Any:
            return local, ("end" if shared == "late" or local == shared else "late")

        def finished(self, locals: Counter[Any], shared: Any) -> bool:
            return bool(shared == "end")

    assert conclave.expect(Aliased, n=2).mean == approx(1.5)


def test_a_visit_that_changes_only_a_payload_is_a_move() -> None:
    class Scribbler(Secrets):
        def initial(self, who: int, start: Start) -> Any:
            return Payload(0) if who else "closer"

        def visit(self, local: Any, shared: int, step: Step) -> Any:
            return (local, 2) if local == "closer" else (local.map(lambda count: min(count + 1, 3)), shared)

    assert conclave.worst(Scribbler, n=2, moves=True).upper == 4


def test_a_read_forks_and_an_input_is_chosen_when_needed() -> None:
    class Reader(Secrets):
        def visit(self, local: Any, steps: int, step: Step) -> Any:
            return local, (2 if step.read(local[1], {0, 1}) else steps + 1)

        def is_short(self, locals: Counter[Any]) -> bool:
            return False

    class Bidder(Barrier):  # type: ignore[misc]
        def initial(self, who: int, start: Start) -> int:
            return start.choose(range(256))

        def visit(self, local: Any, arrived: int, step: Step) -> Any:
            return super().visit("outside" if isinstance(local, int) else local, arrived, step)

    assert conclave.expect(Reader, n=3).mean == approx(1.5)
    assert conclave.worst(Bidder, n=30, b=40).upper == 82
