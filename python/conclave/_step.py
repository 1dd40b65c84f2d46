"""All that a protocol may ask of the world: its inputs, its coins and the scheduler's choices."""

from __future__ import annotations

import operator
from collections.abc import Hashable, Iterable, Sequence
from typing import TypeVar, final

from . import _native
from ._payload import ERASED, Payload, held

T = TypeVar("T")


def _listed(options: Iterable[T]) -> Sequence[T]:
    if not isinstance(options, (range, tuple, list)):
        # A set's own order changes from one process to the next, and witnesses hold positions.
        options = _native.ordered(options) if isinstance(options, (set, frozenset)) else list(options)
    if not options or options[2**32 - 1 :]:
        raise ValueError("a choice needs from 1 to 2**32 - 1 options")
    return options


def _pick(kind: str, options: Iterable[T]) -> T:
    listed = _listed(options)
    return listed[_native.fork(kind, len(listed))]


def _whole(number: int, what: str) -> int:
    if not hasattr(number, "__index__") or not 0 <= operator.index(number) < 2**64:
        raise ValueError(f"{what} is {number!r}. Use a whole number from 0 to 2**64 - 1")
    return operator.index(number)


@final
class Start:
    """What is unknown when a run begins. The adversary tries every option, and a random run draws one."""

    __slots__ = ("_is_blind",)

    def __init__(self, is_blind: bool) -> None:
        self._is_blind = is_blind

    def choose(self, options: Iterable[T]) -> T:
        """An input, or a part of the memory that nobody has set."""
        return _pick("input", options)

    def payload(self, options: Iterable[T]) -> Payload[T]:
        """The same inside a payload, where the number of options costs nothing."""
        listed = _listed(options)
        return Payload(ERASED if self._is_blind else _pick("payload", listed))


@final
class Step:
    """One step in progress."""

    __slots__ = ()

    def flip(self, p: float = 0.5) -> bool:
        """A coin that is `True` with probability `p`."""
        if not 0 <= p <= 1:
            raise ValueError(f"a coin's probability is {p!r}. Use a number from 0 to 1")
        p = float(p)
        return _native.flip(p) if 0 < p < 1 else p == 1

    def choose(self, options: Iterable[T]) -> T:
        """A uniform draw."""
        return _pick("draw", options)

    def either(self, options: Iterable[T]) -> T:
        """The scheduler's choice, such as a crash or a lost write. Random schedulers draw it uniformly."""
        return _pick("either", options)

    def read(self, payload: Payload[object], options: Iterable[T]) -> T:
        """The value of `payload`, which must be among the `options`."""
        value, listed = held(payload), _listed(options)
        if value is ERASED:
            return _pick("read", listed)
        if value not in listed:
            raise ValueError(f"a payload holds {value!r}. Add that to the options of `step.read`")
        return listed[listed.index(value)]

    def count(self, name: str, amount: int = 1) -> None:
        """Adds to one of the protocol's `counters`."""
        _native.count(name, _whole(amount, "the amount counted"))

    def send(self, port: int, message: Hashable) -> None:
        """In a network, sends `message` through `port`."""
        _native.send(_whole(port, "the port"), message)

    def broadcast(self, message: Hashable) -> None:
        """In a network whose topology is `broadcast`, sends `message` to every other node."""
        _native.send(None, message)
