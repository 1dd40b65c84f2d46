"""What the engine is told about a protocol's class, once that has been checked."""

from __future__ import annotations

import dis
import inspect
import itertools
import re
import sys
import traceback
import types
from pathlib import Path
from typing import Any

from ._errors import UsageError
from ._kinds import WHEN, Network, Population, Protocol, SharedMemory

_KINDS = (SharedMemory, Population, Network)
_CHOICES: dict[str, tuple[object, ...]] = {
    "topology": ("ring", "two-way-ring", "complete", "broadcast"),
    "delivery": ("fifo", "unordered", "synchronous"),
    "identities": (False, True),
}
_PACKAGE = Path(__file__).parent


def traceback_of(exception: BaseException) -> str:
    """The exception as Python prints it, without the frames of this package."""
    report = traceback.TracebackException.from_exception(exception)
    report.stack[:] = [frame for frame in report.stack if Path(frame.filename).parent != _PACKAGE]
    return "".join(report.format()).rstrip()


class Description:
    """A protocol's class. The binding reads the attributes, and calls `build` and `explain`."""

    def __init__(self, protocol: type[Protocol]) -> None:
        self.protocol = protocol
        kinds = [kind for kind in _KINDS if isinstance(protocol, type) and issubclass(protocol, kind)]
        if len(kinds) != 1 or protocol in _KINDS:
            raise UsageError(
                f"{protocol!r} is not a protocol. Give a built-in's name, or a class (not an instance) that "
                "derives from one of conclave.SharedMemory, conclave.Population and conclave.Network."
            )
        self._base = kinds[0]
        self.kind = self._base.__name__
        words = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|_+", "-", protocol.__name__)
        self.name = words.strip("-").lower()
        self.summary = (protocol.__doc__ or "").strip().split("\n")[0]
        self.parameters = self._parameters()
        self.counters = self._counters()
        members = {name: member for base in reversed(protocol.__mro__) for name, member in vars(base).items()}
        marks = {
            name: getattr(getattr(member, "__func__", member), WHEN, None) for name, member in members.items()
        }
        self.conditions = [(name, when) for name, when in marks.items() if isinstance(when, str)]
        self.has_finished = self._defines("finished")
        self.raised: dict[str, BaseException] = {}
        """Each exception that the protocol's methods have raised, by its traceback."""
        self._check_methods()

    def build(self, n: int, values: list[float]) -> Protocol:
        """The protocol among `n` processes, with these values for its parameters."""
        instance = object.__new__(self.protocol)
        vars(instance)["n"] = n
        for (name, default), value in zip(self.protocol.parameters.items(), values, strict=True):
            vars(instance)[name] = type(default)(value)
        instance.__init__()  # type: ignore[misc]
        return instance

    def explain(self, exception: BaseException) -> str:
        """The traceback of an exception in the protocol's code."""
        text = traceback_of(exception)
        self.raised.setdefault(text, exception)
        return text

    def _refuse(self, complaint: str) -> UsageError:
        return UsageError(f"the class `{self.protocol.__name__}` {complaint}.")

    def _defines(self, name: str) -> bool:
        return getattr(self.protocol, name, None) is not getattr(self._base, name, None)

    def _parameters(self) -> list[tuple[str, float, float, float, bool]]:
        """Each one's name, default, least and greatest value, and whether it is whole."""
        given, found = self.protocol.parameters, []
        if not isinstance(given, dict):
            raise self._refuse(f'has `parameters = {given!r}`. Use a dict of defaults, such as {{"k": 2}}')
        for name, default in given.items():
            if (
                not isinstance(name, str)
                or not name.isidentifier()
                or name == "n"
                or hasattr(self._base, name)
            ):
                raise self._refuse(f"has a parameter {name!r}, which cannot be an attribute. Rename it")
            is_whole = isinstance(default, int)
            most = 1 if isinstance(default, bool) else 2**53 if is_whole else sys.float_info.max
            if not isinstance(default, (int, float)) or not abs(default) <= most:
                raise self._refuse(
                    f"gives `{name}` the default {default!r}. Use a float, or an int up to 2**53"
                )
            found.append((name, float(default), 0.0 if most == 1 else -float(most), float(most), is_whole))
        return found

    def _counters(self) -> list[str]:
        given = self.protocol.counters
        if not isinstance(given, (tuple, list)) or not all(isinstance(name, str) for name in given):
            raise self._refuse(f'has `counters = {given!r}`. Use a tuple of names, such as ("writes",)')
        return list(given)

    def _required(self) -> list[str]:
        if self._base is not Network:
            shared = ["initial", "initial_shared", "visit", "finished"]
            return shared if self._base is SharedMemory else ["census", "meet"]
        chosen = {name: getattr(self.protocol, name, None) for name in _CHOICES}
        for name, choices in _CHOICES.items():
            if chosen[name] not in choices:
                raise self._refuse(
                    f"has `{name} = {chosen[name]!r}`. Use one of {', '.join(map(repr, choices))}"
                )
        self.network = (chosen["topology"], chosen["delivery"], bool(chosen["identities"]))
        return ["initial", "wake", "round" if chosen["delivery"] == "synchronous" else "receive"]

    def _check_methods(self) -> None:
        optional = [name for name in ("finished", "show", "switches") if hasattr(self._base, name)]
        models = {name: name for name in self._required() + list(filter(self._defines, optional))}
        for name, model in (models | {name: "finished" for name, _ in self.conditions}).items():
            arguments = list(inspect.signature(getattr(self._base, model)).parameters)
            heading = f"`def {name}({', '.join(arguments)})`"
            if not self._defines(name):
                raise self._refuse(f"has no method `{name}`. Add {heading}")
            method = inspect.getattr_static(self.protocol, name)
            if not isinstance(method, types.FunctionType):
                continue
            try:
                inspect.signature(method, follow_wrapped=False).bind(*arguments)
            except TypeError:
                raise self._refuse(
                    f"gives `{name}` other arguments than it is called with. Write {heading}"
                ) from None
            if name in ("wake", "receive", "round") and _returns_nothing(method):
                raise self._refuse(
                    f"returns nothing from `{name}`. Return the node's new state, even if it is the same"
                )


def _returns_nothing(function: types.FunctionType) -> bool:
    """Whether it can only give `None`. That is a state like any other, so a result would not tell."""
    code = list(dis.get_instructions(function))
    results = [
        last if last.opname == "RETURN_CONST" or last.is_jump_target else before
        for before, last in itertools.pairwise(code)
        if last.opname.startswith("RETURN_")
    ]
    return bool(results) and all(last.opname.endswith("_CONST") and last.argval is None for last in results)


def load(path: str, name: str | None) -> Description:
    """Runs the file at `path`, and describes its one protocol, or the class of this `name`."""
    module = _run(Path(path))
    found = {key: value for key, value in vars(module).items() if _is_protocol(value)}
    own = {value for value in found.values() if value.__module__ == module.__name__} or set(found.values())
    names = ", ".join(sorted(value.__name__ for value in own))
    if not found:
        raise UsageError(
            f"{path} holds no protocol. Derive a class from conclave.SharedMemory, Population or Network."
        )
    if name is None and len(own) > 1:
        raise UsageError(
            f"{path} holds several protocols: {names}. Name one, as in {path}:{names.split(',')[0]}."
        )
    if name is not None and name not in found:
        raise UsageError(f"{path} holds no protocol `{name}`. Choose from: {names}.")
    return Description(own.pop() if name is None else found[name])


def _is_protocol(value: Any) -> bool:
    return isinstance(value, type) and issubclass(value, _KINDS) and value not in _KINDS


def _run(path: Path) -> types.ModuleType:
    """As `python FILE` would, but not as `__main__`, and never from cached bytecode that may be stale."""
    try:
        source = path.read_bytes()
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}.") from None
    module = types.ModuleType(f"conclave_file_{path.stem}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    folder = str(path.resolve().parent)
    if folder not in sys.path:
        sys.path.insert(0, folder)
    try:
        exec(compile(source, str(path), "exec", dont_inherit=True), vars(module))  # noqa: S102
    except (Exception, SystemExit) as error:  # noqa: BLE001
        raise UsageError(f"{path} raised an exception as it was loaded:\n{traceback_of(error)}") from None
    return module
