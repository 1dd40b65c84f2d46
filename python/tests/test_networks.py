"""Synchronous rounds, conditions by position, and broadcasts."""

from collections import Counter
from typing import Any

from pytest import approx

import conclave
from conclave import Start, Step


class Herman(conclave.Network):
    topology = "ring"
    delivery = "synchronous"

    def initial(self, identity: None, start: Start) -> bool:
        return start.choose([False, True])

    def wake(self, bit: bool, step: Step) -> bool:
        step.send(0, bit)
        return bit

    def round(self, bit: bool, inbox: tuple[tuple[bool, ...], ...], step: Step) -> bool:
        (before,) = inbox[1]
        return self.wake(step.flip() if bit == before else before, step)

    def finished(self, bits: tuple[bool, ...]) -> bool:
        return sum(bits[place] == bits[place - 1] for place in range(self.n)) == 1


def test_hermans_ring() -> None:
    assert conclave.expect(Herman, n=5, measure="rounds", scheduler="adversary").mean == approx(3.2)
    assert conclave.expect(Herman, n=7, measure="rounds").mean == approx(4.493326597)


def test_a_condition_may_single_out_a_position() -> None:
    class FirstNode(Herman):
        def finished(self, bits: tuple[bool, ...]) -> bool:
            return True

        @conclave.outcome
        def only_the_first(self, bits: tuple[bool, ...]) -> bool:
            return bits == (True, False, False)

    assert conclave.expect(FirstNode, n=3, measure="only_the_first").mean == approx(1 / 8)


def test_coin_flips_by_broadcast() -> None:
    class Repeat(conclave.Network):
        topology = "broadcast"
        delivery = "synchronous"

        def initial(self, identity: None, start: Start) -> None:
            return None

        def wake(self, local: Any, step: Step) -> str:
            side = "heads" if step.flip() else "tails"
            step.broadcast(side)
            return side

        def round(self, side: str, inbox: Counter[str], step: Step) -> str:
            return "done" if inbox["heads"] + (side == "heads") == 1 else self.wake(side, step)

        def finished(self, locals: Counter[str]) -> bool:
            return locals["done"] == self.n

    assert conclave.expect(Repeat, n=5).mean == approx(4 * 2**5)
