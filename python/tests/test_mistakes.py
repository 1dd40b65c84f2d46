"""Each mistake gets a message that names the method and the cure."""

import itertools
import random
from dataclasses import dataclass
from typing import Any

import pytest
from conftest import Barrier, example

import conclave
from conclave import Payload, ProtocolError, UsageError

TICKS = itertools.count()
Ring, Majority = example("chang_roberts", "ChangRoberts"), example("majority", "Majority")


@dataclass(unsafe_hash=True)
class Cell:
    value: int


class Plain:
    pass


def changed(base: Any, **members: Any) -> Any:
    return type("Changed", (base,), members)


def overwrite(self: Any, local: Any, cell: Cell, step: Any) -> Any:
    cell.value += 1
    return "through", cell


def visiting(act: Any) -> dict[str, Any]:
    return {"visit": lambda self, local, shared, step: ("through", act(step))}


@pytest.mark.parametrize(
    ("members", "words"),
    [
        ({"visit": lambda *_: None}, ["`visit` returned None", "the pair (local, shared)"]),
        ({"visit": lambda *_: (1, 2, 3)}, ["`visit` returned (1, 2, 3)", "the pair"]),
        ({"finished": lambda *_: None}, ["`finished` returned None", "True or False"]),
        ({"initial": lambda *_: [1]}, ["`initial` returned [1]", "not a hashable", "tuples"]),
        ({"initial_shared": lambda *_: (0, {})}, ["`initial_shared`", "not a hashable"]),
        (
            {"initial_shared": lambda *_: Cell(0), "visit": overwrite},
            ["`visit` changed a state", "Return a new one"],
        ),
        (visiting(lambda _: next(TICKS)), ["`visit` gave two results", "nothing but its arguments"]),
        (visiting(lambda _: random.random()), ["`visit` gave two results", "through `step`"]),
        (visiting(lambda step: next(TICKS) % 2 and step.flip()), ["`visit` gave two results"]),
        ({"finished": lambda *_: next(TICKS) % 2}, ["`finished` gave two results"]),
        ({"initial": lambda *_: Plain()}, ["`initial` gave two results", "frozen dataclasses"]),
        (visiting(lambda step: step.flip(1.5)), ["`visit`", "from 0 to 1"]),
        (visiting(lambda step: step.choose([])), ["`visit`", "from 1 to"]),
        (visiting(lambda step: step.count("reads")), ["`visit`", "Add it to `counters`"]),
        (visiting(lambda step: step.count("reads", -1)), ["`visit`", "whole number"]),
        (visiting(lambda step: step.send(0, 0)), ["`visit` sent a message", "Network"]),
        (visiting(lambda _: Payload(1).value), ["`visit`", "step.read"]),
        (visiting(lambda _: not Payload(1)), ["`visit`", "step.read"]),
        (visiting(lambda step: step.read(Payload(2), [0, 1])), ["`visit`", "Add that to the options"]),
        (visiting(lambda step: Payload(1).map(lambda _: step.flip())), ["`visit`", "may not use `step`"]),
        ({"finished": lambda self, locals, _: locals.clear()}, ["`finished`", "cannot be changed"]),
        ({"__init__": lambda self: 1 / 0}, ["ZeroDivisionError"]),
    ],
)
def test_a_faulty_method(members: dict[str, Any], words: list[str]) -> None:
    with pytest.raises(ProtocolError) as caught:
        conclave.sample(changed(Barrier, **members), n=3, runs=2, witness=None)
    assert all(word in str(caught.value) for word in words), caught.value


@pytest.mark.parametrize(
    ("protocol", "words"),
    [
        (changed(conclave.SharedMemory), ["no method `initial`", "def initial(self, who, start)"]),
        (
            changed(Barrier, visit=lambda self, local, shared: 0),
            ["`visit`", "def visit(self, local, shared, step)"],
        ),
        (changed(Barrier, safe=conclave.always(lambda self: 0)), ["def safe(self, locals, shared)"]),
        (changed(Barrier, counters="writes"), ["`counters", '("writes",)']),
        (changed(Barrier, parameters={"k": "two"}), ["`k`", "Use a float"]),
        (changed(Barrier, parameters={"n": 2}), ["Rename it"]),
        (changed(Ring, topology="tree"), ["'tree'", "'two-way-ring'"]),
        (changed(Ring, delivery="synchronous"), ["def round(self, local, inbox, step)"]),
        (changed(Ring, wake=lambda self, local, step: None), ["nothing from `wake`"]),
        (Barrier(), ["not an instance"]),
        ("barier", ["no protocol `barier`"]),
    ],
)
def test_a_faulty_class(protocol: Any, words: list[str]) -> None:
    with pytest.raises(UsageError) as caught:
        conclave.expect(protocol, n=3)
    assert all(word in str(caught.value) for word in words), caught.value


def test_faults_of_the_other_kinds() -> None:
    with pytest.raises(ProtocolError, match="port 3"):
        conclave.expect(changed(Ring, wake=lambda self, node, step: step.send(3, 0) or node), n=3)
    with pytest.raises(ProtocolError, match=r"`wake` sent \[\], which is not a hashable"):
        conclave.expect(changed(Ring, wake=lambda self, node, step: step.send(0, []) or node), n=3)
    with pytest.raises(ProtocolError, match="`census` returned .* a dict from states"):
        conclave.expect(changed(Majority, census=lambda *_: ["A"]), n=3)
    with pytest.raises(ProtocolError, match="`census`"):
        conclave.expect(changed(Majority, census=lambda *_: {"A": 1}), n=3)


@pytest.mark.parametrize("analysis", [conclave.worst, conclave.expect, conclave.sample])
def test_an_exception_keeps_its_traceback_and_shows_the_run(analysis: Any) -> None:
    def visit(self: Any, local: str, arrived: int, step: Any) -> Any:
        return "waiting", arrived + 1 + 0 // (2 - arrived)

    with pytest.raises(ProtocolError) as caught:
        analysis(changed(Barrier, visit=visit), n=3, b=3)
    assert isinstance(caught.value.__cause__, ZeroDivisionError)
    for words in ["test_mistakes.py", "0 // (2 - arrived)", "ZeroDivisionError", "the run: "]:
        assert words in str(caught.value)


@pytest.mark.parametrize("grow", [lambda log: (*log, 0), lambda log: (log,)])
def test_a_state_that_grows_for_ever_meets_a_limit(grow: Any) -> None:
    protocol = changed(
        Barrier, initial_shared=lambda *_: (), visit=lambda self, local, log, step: (local, grow(log))
    )
    with pytest.raises(conclave.LimitError):
        conclave.expect(protocol, n=2, memory=16)


def test_bad_keywords() -> None:
    with pytest.raises(UsageError, match="no parameter `k`"):
        conclave.worst(Barrier, n=3, b=3, k=2)
    with pytest.raises(UsageError, match="-n"):
        conclave.worst(Barrier, n=-3, b=3)
