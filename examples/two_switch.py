"""The election over two switches. Intentions and answers are payloads, so n = 115 is within reach.

conclave worst examples/two_switch.py -n 115 -b 115
"""

from collections import Counter
from typing import Any, NamedTuple

import conclave
from conclave import Payload, Start, Step

# "A", "B", "0" or "1", a bit of an answer or of the winner's number, or the "smoke" that ends the run.
Signal = str | Payload[bool]


class Count(NamedTuple):
    """The leader's count for this round's candidate, and the best so far."""

    current: int = 0
    most: int = 0
    best: int = 0

    def add(self, answer: bool) -> "Count":
        return self._replace(current=self.current + answer)

    def close(self, candidate: int, intention: int) -> "Count":
        total = self.current + (intention == candidate)
        return Count(0, total, candidate) if total > self.most else self._replace(current=0)


class Cardinal(NamedTuple):
    stage: str
    intention: Payload[int]
    notes: Payload[Any]
    """The leader's `Count`, or the bits of the winner's number that a receiver has heard."""
    place: int = 0
    """The round, or the bit."""
    served: int = 0
    """How many the leader has dealt with there."""

    def at(
        self, stage: str, place: int = 0, served: int = 0, notes: Payload[Any] | None = None
    ) -> "Cardinal":
        return Cardinal(stage, self.intention, self.notes if notes is None else notes, place, served)


def waiting(round: int) -> str:
    return "AB"[round % 2]


class TwoSwitch(conclave.SharedMemory):
    """A leader polls everybody about each candidate over two switches, then announces the winner."""

    def __init__(self) -> None:
        self.bits = (self.n - 1).bit_length()
        self.free, self.acknowledged = waiting(self.n), waiting(self.n + 1)

    def switches(self) -> int:
        return 2

    def initial(self, who: int, start: Start) -> Cardinal:
        intention = start.payload(range(self.n))
        return (
            Cardinal("opening", intention, Payload(Count()))
            if who == 0
            else Cardinal("fresh", intention, Payload(0))
        )

    def initial_shared(self, start: Start) -> Signal:
        return start.choose("01AB")

    def visit(self, me: Cardinal, signal: Signal, step: Step) -> tuple[Cardinal, Signal]:
        place, others = me.place, self.n - 1
        match me.stage, signal:
            case ("fresh", "0" | "A") | ("asked", "0"):
                return me.at("asked"), "1"
            case "asked", "B":
                return me.at("answering"), "0"
            case "answering", _ if signal == waiting(place):
                after = me.at("answering", place + 1) if place < others else me.at("waiting")
                return after, me.intention.map(lambda intention: intention == place)
            case "waiting", self.free:
                return me.at("receiving"), self.acknowledged
            case "receiving", Payload() as bit:
                notes = me.notes.map(lambda heard, bit: heard | bit << place, bit)
                return me.at(
                    "receiving" if place + 1 < self.bits else "voted", place + 1, 0, notes
                ), self.acknowledged

            case "opening", _:
                return me.at("admitting"), "0"
            case "admitting", "1" if me.served < others:
                return me.at("admitting", 0, me.served + 1), "B"
            case "admitting", "0" if me.served == others:
                return me.at("collecting"), "A"
            case "collecting", Payload() as answer:
                notes = me.notes.map(Count.add, answer)
                if me.served + 1 < others:
                    return me.at("collecting", place, me.served + 1, notes), waiting(place)
                notes = notes.map(lambda count, intention: count.close(place, intention), me.intention)
                if place < others:
                    return me.at("collecting", place + 1, 0, notes), waiting(place + 1)
                return me.at("sending", notes=notes.map(lambda count: count.best)), self.free
            case "sending", self.acknowledged if place < self.bits:
                return me.at("sending", place + 1, me.served), me.notes.map(
                    lambda best: best >> place & 1 == 1
                )
            case "sending", self.acknowledged:
                is_last = me.served + 1 == others
                return (
                    (me.at("voted"), "smoke") if is_last else (me.at("sending", 0, me.served + 1), self.free)
                )
        return me, signal

    def finished(self, cardinals: Counter[Cardinal], signal: Signal) -> bool:
        return signal == "smoke"

    @conclave.at_end
    def all_vote_for_one_plurality(self, cardinals: Counter[Cardinal], signal: Signal) -> bool:
        support = Counter(cardinal.intention.value for cardinal in cardinals.elements())
        votes = {cardinal.notes.value if cardinal.stage == "voted" else -1 for cardinal in cardinals}
        return len(votes) == 1 and support[votes.pop()] == max(support.values())
