"""The three kinds of protocol, and the conditions on their states."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any, ClassVar, Literal, TypeVar

from ._step import Start, Step

Condition = TypeVar("Condition", bound=Callable[..., object])

WHEN = "_conclave_when"


def _marked(method: Condition, when: str) -> Condition:
    if hasattr(method, WHEN):
        raise TypeError(f"`{method.__name__}` is marked twice. Give each property and outcome its own method")
    setattr(method, WHEN, when)
    return method


def always(method: Condition) -> Condition:
    """Marks a property that must hold in every state. It takes what `finished` takes."""
    return _marked(method, "always")


def at_end(method: Condition) -> Condition:
    """Marks a property that must hold in the state that ends a run."""
    return _marked(method, "at_end")


def outcome(method: Condition) -> Condition:
    """Marks a measure that is 1 if it holds in the state that ends a run, and otherwise 0."""
    return _marked(method, "outcome")


class Protocol:
    """What every kind has. States and messages are any hashable values.

    Each method must give the same result for the same arguments, and change none of them.
    """

    n: int
    """The number of processes. It is set before `__init__` runs, as are the parameters."""
    parameters: ClassVar[Mapping[str, float]] = {}
    """Defaults. Each becomes an attribute, which `--set` or a keyword argument changes."""
    counters: ClassVar[Sequence[str]] = ()
    """The protocol's own measures, to which `step.count` adds."""


class SharedMemory(Protocol):
    """Processes that visit a shared memory, one at a time."""

    def initial(self, who: int, start: Start, /) -> Hashable:
        """The local state of process `who` before step 1. A process that needs its number keeps it there."""
        raise NotImplementedError

    def initial_shared(self, start: Start, /) -> Hashable:
        """The shared memory before step 1."""
        raise NotImplementedError

    def visit(self, local: Any, shared: Any, step: Step, /) -> tuple[Hashable, Hashable]:
        """One visit: the visitor's new local state, and the new shared memory."""
        raise NotImplementedError

    def finished(self, locals: Counter[Any], shared: Any, /) -> bool:
        """Whether the run is over."""
        raise NotImplementedError

    def switches(self) -> int | None:
        """Optional: the number of shared bits, which is the s in the cost s·t_b."""
        return None

    def show(self, shared: Any, /) -> str:
        """Optional: the shared memory as diagrams and step listings show it."""
        return repr(shared)


class Population(Protocol):
    """Agents that meet in ordered pairs."""

    def census(self, start: Start, /) -> Mapping[Any, int]:
        """How many agents begin in each state. The counts add up to `n`."""
        raise NotImplementedError

    def meet(self, initiator: Any, responder: Any, step: Step, /) -> tuple[Hashable, Hashable]:
        """One interaction: the new states of both."""
        raise NotImplementedError

    def finished(self, locals: Counter[Any], /) -> bool:
        """Optional: whether the run is over. Without it, a run ends when no pair can change the census."""
        raise NotImplementedError


class Network(Protocol):
    """Nodes that send each other messages."""

    topology: ClassVar[Literal["ring", "two-way-ring", "complete", "broadcast"]]
    delivery: ClassVar[Literal["fifo", "unordered", "synchronous"]] = "fifo"
    identities: ClassVar[bool] = False
    """Whether the nodes have the identities 0 to n - 1, in an order that is part of the start."""

    def initial(self, identity: Any, start: Start, /) -> Hashable:
        """A node's state before it wakes. `identity` is `None` unless `identities` is true."""
        raise NotImplementedError

    def wake(self, local: Any, step: Step, /) -> Hashable:
        """What a node does before the first delivery. It returns its new state."""
        raise NotImplementedError

    def receive(self, local: Any, port: int, message: Any, step: Step, /) -> Hashable:
        """What a node does with one message, unless `delivery` is synchronous."""
        raise NotImplementedError

    def round(self, local: Any, inbox: Any, step: Step, /) -> Hashable:
        """A synchronous round. `inbox` has a tuple of messages for each port, or is a `Counter` of broadcasts."""
        raise NotImplementedError

    def finished(self, locals: Any, /) -> bool:
        """Optional: whether the run is over. Without it, a run ends when the network falls quiet.

        `locals` is a tuple by position, or a `Counter` if the topology is `broadcast`.
        """
        raise NotImplementedError
