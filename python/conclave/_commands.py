"""The commands as functions. Each takes the command's flags, and the protocol's parameters, as keywords."""

from __future__ import annotations

import os
import shutil
import tempfile
import weakref
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, TypeAlias

from . import _native
from ._description import Description
from ._errors import UsageError
from ._job import Output, run
from ._kinds import Protocol
from ._rows import Picture, Row, Rows, Verdicts

Named: TypeAlias = type[Protocol] | str | os.PathLike[str]
"""A class, a built-in's name, `FILE.py` or `FILE.py:Class`."""
File: TypeAlias = str | os.PathLike[str]


def _named(protocols: Iterable[Named]) -> tuple[list[str], list[Description]]:
    """What the command line calls the `protocols`, and the classes among them."""
    given = [os.fspath(one) if isinstance(one, (str, os.PathLike)) else Description(one) for one in protocols]
    names = [one if isinstance(one, str) else one.name for one in given]
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise UsageError(f"two of the protocols are named `{twice}`. Rename a class, or leave one out.")
    return names, [one for one in given if isinstance(one, Description)]


def _measure(command: str, protocol: Named, flags: Mapping[str, Any]) -> Output:
    names, classes = _named([protocol])
    return run(command, names, flags, classes)


def _picture(out: File | None, draw: Callable[[Path], object]) -> Picture:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(out or Path(folder, "picture.svg"))
        draw(path)
        return Picture(path)


class Result(Row):
    """The one row of `worst`, `expect` or `sample`."""

    def __init__(self, command: str, protocol: Named, flags: Mapping[str, Any]) -> None:
        rows, notes, _ = _measure(command, protocol, flags)
        super().__init__(rows[0], notes)
        self._call = (command, protocol, flags)

    def diagram(self, out: File | None = None, **flags: Any) -> Picture:
        """A diagram of the run that `--witness` saves, which it finds again. It takes `replay`'s flags."""
        command, protocol, given = self._call
        with tempfile.TemporaryDirectory() as folder:
            witness = Path(folder, "run.witness")
            _measure(command, protocol, {**given, "witness": witness})
            if not witness.exists():
                raise UsageError("no single run stands behind this result. Draw that of `worst`.")
            return diagram(witness, protocol, out=out, **flags)


def worst(protocol: Named, n: int, b: int | str | None = None, **flags: Any) -> Result:
    """The longest run, exactly or within a bracket: `lower`, `upper` and `exact`."""
    return Result("worst", protocol, {"n": n, "b": b, **flags})


def expect(protocol: Named, n: int, b: int | str | None = None, **flags: Any) -> Result:
    """The exact `mean` and `sd`. The true mean is proved to lie between `lower` and `upper`."""
    return Result("expect", protocol, {"n": n, "b": b, **flags})


def sample(protocol: Named, n: int, b: int | str | None = None, **flags: Any) -> Result:
    """The `mean` of random runs, with its interval from `ci_low` to `ci_high`."""
    return Result("sample", protocol, {"n": n, "b": b, **flags})


def verify(protocol: Named, n: int, **flags: Any) -> Verdicts:
    """A row for each `property`, which says whether it `holds` on every start and fair schedule."""
    return Verdicts(*_measure("verify", protocol, {"n": n, **flags}))


def replay(witness: File, protocol: Named | None = None, **flags: Any) -> Rows:
    """A summary of the run in the file `witness`, or with `steps=True` a row for each step."""
    names, classes = _named([] if protocol is None else [protocol])
    return Rows(*run("replay", [os.fspath(witness), *names], flags, classes))


def diagram(
    witness: File, protocol: Named | None = None, *, out: File | None = None, **flags: Any
) -> Picture:
    """A diagram of the run in the file `witness`. It is also saved at `out`, if that is given."""
    return _picture(out, lambda path: replay(witness, protocol, diagram=path, **flags))


class Study(Rows):
    """The rows of `results.csv` in a `folder` that `sweep` wrote. To open one runs no protocol."""

    def __init__(self, folder: File) -> None:
        self.folder = Path(folder)
        super().__init__(_native.stored(self.folder))

    def check(self, claim: str | list[str] | None = None, **flags: Any) -> Verdicts:
        """The `verdict` at each point on a claim such as `worst <= 3b + 3`."""
        return Verdicts(*run("check", [self.folder], {"claim": claim, **flags}))

    def conjecture(self, **flags: Any) -> Rows:
        """Closed forms that fit the small points and give the larger ones."""
        return Rows(*run("conjecture", [self.folder], flags))

    def plot(self, x: str = "n", y: str = "worst", *, out: File | None = None, **flags: Any) -> Picture:
        """One figure. It is also saved at `out`, if that is given."""
        return _picture(out, lambda path: run("plot", [self.folder], {"x": x, "y": y, "out": path, **flags}))


def sweep(protocol: Named | Iterable[Named] | None = None, *, out: File | None = None, **flags: Any) -> Study:
    """Measures protocols over a grid. Without `out`, the folder lasts as long as the result."""
    several = isinstance(protocol, Iterable) and not isinstance(protocol, str)
    names, classes = _named(protocol if several else [] if protocol is None else [protocol])  # type: ignore[arg-type, list-item]
    folder = out or tempfile.mkdtemp(prefix="conclave-")
    try:
        _, notes, status = run("sweep", [], {"protocol": names, "out": folder, **flags}, classes)
        study = Study(folder)
    except BaseException:
        if not out:
            shutil.rmtree(folder, ignore_errors=True)
        raise
    if not out:
        weakref.finalize(study, shutil.rmtree, folder, ignore_errors=True)
    study.notes, study.status = [note for note in notes if out or str(folder) not in note], status
    return study
