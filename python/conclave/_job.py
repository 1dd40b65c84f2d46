"""Runs one command beside the caller's thread, which shows its progress and listens for Ctrl-C."""

from __future__ import annotations

import ctypes
import sys
import threading
import time
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Future, wait
from typing import Any, NamedTuple

from . import _native
from ._description import Description
from ._errors import Error, LimitError, ProtocolError, UsageError

_QUIET = 1.0
_REDRAW = 0.1
_LOG_EVERY = 5.0
_GRACE = 0.3
_ERRORS: dict[int, type[Error]] = {1: ProtocolError, 2: UsageError, 3: LimitError}


class Output(NamedTuple):
    """What a command would have printed, and its exit status."""

    rows: list[dict[str, Any]]
    notes: list[str]
    status: int


def run(
    command: str, words: Sequence[object], flags: Mapping[str, Any], classes: Sequence[Description] = ()
) -> Output:
    """Runs `conclave COMMAND FLAGS WORDS`, which may name the `classes` as protocols."""
    job = _native.Job([command, *_spelled(command, flags), "--", *map(str, words)], classes)
    done: Future[tuple[list[dict[str, Any]], list[str], int, str | None]] = Future()

    def work() -> None:
        try:
            done.set_result(job.run())
        except BaseException as error:  # noqa: BLE001
            done.set_exception(error)

    meter = _Meter()
    try:
        # A daemon, so that a job which cannot be stopped does not keep Python from exiting.
        threading.Thread(target=work, name="conclave", daemon=True).start()
        while not wait([done], _REDRAW).done:
            meter.draw(*job.progress())
    except BaseException:
        _stop(job, done)
        raise
    finally:
        meter.clear()
    rows, notes, status, error = done.result()
    if error is not None:
        raised = (exception for one in classes for text, exception in one.raised.items() if text in error)
        raise _ERRORS.get(status, Error)("\n".join([error, *notes])) from next(raised, None)
    return Output(rows, notes, status)


def _stop(job: _native.Job, done: Future[Any]) -> None:
    job.stop()
    if not wait([done], _GRACE).done:
        # The engine cannot listen while the protocol's own code runs, and that may never return.
        for thread in job.threads():
            ctypes.pythonapi.PyThreadState_SetAsyncExc(
                ctypes.c_ulong(thread), ctypes.py_object(KeyboardInterrupt)
            )
        wait([done], _GRACE)


def _spelled(command: str, flags: Mapping[str, Any]) -> list[str]:
    """Keyword arguments as a command line. One that is no flag sets a parameter."""
    known, words = _native.flags(command), []
    for keyword, value in flags.items():
        name = keyword.replace("_", "-")
        if name not in known:
            if "set" not in known:
                raise UsageError(f"`{command}` takes no `{keyword}`. Choose from: {', '.join(known)}.")
            words.append(f"--set={keyword}={_text(value)}")
        elif value is None or value is False:
            continue
        elif value is True:
            words.append(f"--{name}")
        elif isinstance(value, Mapping):
            words += [f"--{name}={key}={_text(item)}" for key, item in value.items()]
        elif known[name] and isinstance(value, (list, tuple)):
            words += [f"--{name}={_text(item)}" for item in value]
        else:
            words.append(f"{'-' if len(name) == 1 else '--'}{name}={_text(value)}")
    return words


def _text(value: object) -> str:
    if isinstance(value, bool) or (isinstance(value, float) and value.is_integer()):
        return str(int(value))
    if isinstance(value, Iterable) and not isinstance(value, str):
        return ",".join(map(_text, value))
    return str(value)


class _Meter:
    """A line on standard error, which a terminal or a notebook redraws and a log gets now and then."""

    def __init__(self) -> None:
        self._began = time.monotonic()
        self._next = _QUIET
        self._width = 0

    def draw(self, text: str, done: int, total: int) -> None:
        elapsed = time.monotonic() - self._began
        if elapsed < self._next or sys.stderr is None:
            return
        share = f"[{100 * done // total}%] " if done < total else ""
        line = f"working, {elapsed:.0f} s: {share}{text}".rstrip(" :")
        if "ipykernel" in sys.modules or sys.stderr.isatty():
            print(f"\r{line:{self._width}}", end="", file=sys.stderr, flush=True)
            self._width, self._next = len(line), elapsed + 5 * _REDRAW
        else:
            print(line, file=sys.stderr, flush=True)
            self._next = elapsed + _LOG_EVERY

    def clear(self) -> None:
        if self._width:
            print(f"\r{'':{self._width}}\r", end="", file=sys.stderr, flush=True)
