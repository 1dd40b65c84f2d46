"""Data that timing does not depend on."""

from __future__ import annotations

import copy
from collections.abc import Callable, Iterable
from typing import Any, Final, Generic, TypeVar, final

from . import _native

T_co = TypeVar("T_co", covariant=True)
U = TypeVar("U")

ERASED: Final[Any] = object()


@final
class Payload(Generic[T_co]):
    """Data that should not affect timing, such as a vote or the bits of a message.

    Worst cases and means are worked out with payloads erased, which leaves far fewer states.
    A step learns from a payload through `step.read`. If it compares or hashes one, none is erased.
    """

    __slots__ = ("_value",)

    def __init__(self, value: T_co) -> None:
        self._value: T_co = ERASED if _native.is_erasing() else value

    def map(self, function: Callable[..., U], *others: Payload[Any]) -> Payload[U]:
        """The payload that holds `function` of this one's value and the `others'`."""
        values = (self._value, *map(held, others))
        if _native.is_erasing() or any(value is ERASED for value in values):
            return Payload(ERASED)
        return Payload(_native.mapping(function, values))

    @property
    def value(self) -> T_co:
        """The value, in properties and outcomes."""
        if not _native.opens_payloads():
            raise TypeError(
                "a payload's `value` works only in properties and outcomes. "
                "Use `payload.map(function)`, or `step.read(payload, options)`"
            )
        return self._seen()

    def _seen(self) -> T_co:
        if self._value is ERASED:
            _native.look()
        return self._value

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Payload) and (self._seen(),) == (other._seen(),)

    def __hash__(self) -> int:
        return hash(self._seen())

    def __bool__(self) -> bool:
        raise TypeError(
            "a payload is neither true nor false. Use `step.read(payload, [False, True])`, or `is None`"
        )

    def __repr__(self) -> str:
        return "Payload(_)" if self._seen() is ERASED else f"Payload({self._value!r})"

    def __copy__(self) -> Payload[T_co]:
        twin: Payload[T_co] = object.__new__(Payload)
        twin._value = self._value
        return twin

    def __deepcopy__(self, memo: object) -> Payload[T_co]:
        return self.__copy__()


def held(payload: Payload[U]) -> U:
    """What `payload` holds, which may be `ERASED`."""
    if not isinstance(payload, Payload):
        raise TypeError(f"{payload!r} is not a payload. Use it as it is, or wrap it in `conclave.Payload`")
    return payload._value


class _Forgetful(dict[int, Any]):
    """A memo that lets `deepcopy` share nothing but what it began with."""

    def __setitem__(self, key: int, value: Any) -> None:
        pass


def separate(value: U, singletons: Iterable[object]) -> U:
    """A copy of `value` that keeps the `singletons`, and in which each payload is an object of its own."""
    return copy.deepcopy(value, _Forgetful({id(kept): kept for kept in singletons}))
