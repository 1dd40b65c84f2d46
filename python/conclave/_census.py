"""A `Counter` that the engine fills only as far as it is looked at.

A condition that asks for `locals["through"]` alone then runs once for each such count, however
many states there are, and needs none of the inputs that the engine has yet to choose.
"""

from __future__ import annotations

import functools
import itertools
import operator
from collections import Counter
from collections.abc import Callable, ItemsView, Iterator, KeysView
from typing import Any, NoReturn

from . import _native


class _Items(ItemsView[Any, int]):
    _mapping: Census

    def __iter__(self) -> Iterator[tuple[Any, int]]:
        return iter(self._mapping._pairs)

    def __len__(self) -> int:
        return len(self._mapping)


class Census(Counter[Any]):
    """How many processes are in each state. It cannot be changed."""

    def __init__(self) -> None:
        self._listed: dict[int, int] = {}

    @functools.cached_property
    def _pairs(self) -> list[tuple[Any, int]]:
        pairs, is_erased = _native.census()
        if not is_erased:
            # The engine tells 1 from True, and a Counter does not.
            merged: dict[Any, int] = {}
            for state, count in pairs:
                merged[state] = merged.get(state, 0) + count
            pairs = list(merged.items())
        self._listed = {id(state): count for state, count in pairs}
        return pairs

    def copy(self) -> Counter[Any]:  # type: ignore[override]
        """A plain `Counter`. To make it is to look inside any payloads."""
        return Counter(dict(self._pairs))

    def __getitem__(self, state: Any) -> int:
        return self._listed.get(id(state)) or _native.occurrences(state)

    def __contains__(self, state: Any) -> bool:
        return self[state] > 0

    def get(self, state: Any, default: Any = None) -> Any:
        return self[state] or default

    def __iter__(self) -> Iterator[Any]:
        return (state for state, _ in self._pairs)

    def keys(self) -> KeysView[Any]:  # type: ignore[override]
        return KeysView(self)

    def items(self) -> ItemsView[Any, int]:  # type: ignore[override]
        return _Items(self)

    def elements(self) -> Iterator[Any]:
        return itertools.chain.from_iterable(itertools.starmap(itertools.repeat, self._pairs))

    def total(self) -> int:
        return sum(count for _, count in self._pairs)

    def __bool__(self) -> bool:
        return bool(self._pairs)


def _on_a_copy(operation: Callable[..., Any]) -> Any:
    def method(self: Census, *arguments: Any, **keywords: Any) -> Any:
        return operation(self.copy(), *arguments, **keywords)

    return method


def _refuse(self: Census, *arguments: Any, **keywords: Any) -> NoReturn:
    raise TypeError("this Counter cannot be changed. Change a `.copy()` of it")


# Whatever else is inherited would see an empty dict.
_READS: dict[str, Callable[..., Any]] = {
    **{
        f"__{name}__": getattr(operator, f"__{name}__")
        for name in ["eq", "ne", "le", "lt", "ge", "gt", "add", "sub", "or", "and"]
    },
    **{
        name: getattr(Counter, name) for name in ["values", "most_common", "__pos__", "__neg__", "__reduce__"]
    },
    **{f"__{function.__name__}__": function for function in (len, repr, reversed)},
    "__ror__": lambda counts, other: other | counts,
}
for _name, _operation in _READS.items():
    setattr(Census, _name, _on_a_copy(_operation))
for _name in ["__setitem__", "__delitem__", "clear", "pop", "popitem", "setdefault", "subtract", "update"]:
    setattr(Census, _name, _refuse)
