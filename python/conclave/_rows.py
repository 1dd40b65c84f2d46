"""What commands return, and how a notebook shows it."""

from __future__ import annotations

import html
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, overload

if TYPE_CHECKING:
    import pandas

_MAX_SHOWN = 60


class Row:
    """One row of a command, with its fields as attributes. An empty field is `None`."""

    def __init__(self, fields: Mapping[str, Any], notes: Sequence[str] = ()) -> None:
        self._fields = dict(fields)
        self.notes = list(notes)
        """What the command remarked on standard error."""

    def __getattr__(self, name: str) -> Any:
        fields = vars(self).get("_fields", {})
        if name not in fields:
            raise AttributeError(f"there is no field `{name}`. Choose from: {', '.join(fields)}")
        return fields[name]

    def __getitem__(self, name: str) -> Any:
        return self._fields[name]

    def keys(self) -> list[str]:
        """The names of the fields, so that `dict(row)` works."""
        return list(self._fields)

    def __dir__(self) -> Iterable[str]:
        return [*super().__dir__(), *self._fields]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Row) and self._fields == other._fields

    def __repr__(self) -> str:
        return f"Row({', '.join(f'{name}={value!r}' for name, value in self._fields.items())})"

    def _repr_html_(self) -> str:
        return Rows([self._fields], self.notes)._repr_html_()

    def to_pandas(self) -> pandas.DataFrame:
        """A frame of this one row."""
        return Rows([self._fields]).to_pandas()


class Rows(Sequence[Row]):
    """A command's rows."""

    def __init__(self, rows: Iterable[Mapping[str, Any]], notes: Sequence[str] = (), status: int = 0) -> None:
        self._rows = [Row(fields) for fields in rows]
        self.notes = list(notes)
        """What the command remarked on standard error."""
        self.status = status
        """The command's exit status: 0 done, 1 a violation, 3 undecided."""

    @overload
    def __getitem__(self, index: int) -> Row: ...
    @overload
    def __getitem__(self, index: slice) -> Rows: ...
    def __getitem__(self, index: int | slice) -> Row | Rows:
        return Rows(map(dict, self._rows[index])) if isinstance(index, slice) else self._rows[index]

    def __iter__(self) -> Iterator[Row]:
        return iter(self._rows)

    def __len__(self) -> int:
        return len(self._rows)

    def to_pandas(self) -> pandas.DataFrame:
        """A frame with a column for each field. It needs pandas."""
        try:
            import pandas
        except ImportError as error:
            raise ImportError("`to_pandas` needs pandas. Run `pip install pandas`.") from error
        return pandas.DataFrame([dict(row) for row in self])

    def _shown(self) -> tuple[list[list[str]], list[str]]:
        """A heading and the first rows, without the empty columns, and the lines below them."""
        names = [
            name
            for name in (self[0].keys() if self._rows else [])
            if any(row[name] not in (None, "") for row in self)
        ]
        cells = [[_cell(row[name]) for name in names] for row in self._rows[:_MAX_SHOWN]]
        more = [f"{len(self) - _MAX_SHOWN} more rows."] if len(self) > _MAX_SHOWN else []
        return [names, *cells], more + self.notes

    def __repr__(self) -> str:
        lines, remarks = self._shown()
        widths = [max(map(len, column)) for column in zip(*lines)]
        return "\n".join(["  ".join(map(str.ljust, line, widths)).rstrip() for line in lines] + remarks)

    def _repr_html_(self) -> str:
        def tagged(tag: str, texts: Iterable[str]) -> str:
            return "".join(f"<{tag}>{html.escape(text)}</{tag}>" for text in texts)

        (names, *lines), remarks = self._shown()
        body = "".join(f"<tr>{tagged('td', line)}</tr>" for line in lines)
        table = f"<table><thead><tr>{tagged('th', names)}</tr></thead><tbody>{body}</tbody></table>"
        return f'<div class="tex2jax_ignore mathjax_ignore">{table}{tagged("p", remarks)}</div>'


class Verdicts(Rows):
    """The rows of `verify` or `check`. It is true only if everything holds."""

    @property
    def holds(self) -> bool | None:
        """Whether everything holds, or `None` if nothing fails but something is undecided."""
        return {0: True, 1: False}.get(self.status)

    def __bool__(self) -> bool:
        return self.holds is True


class Picture:
    """A plot or a diagram, which a notebook shows inline."""

    def __init__(self, path: Path) -> None:
        self.format = path.suffix.lstrip(".").lower()
        """`svg`, `png` or `pdf`."""
        self.data = path.read_bytes()

    def _repr_svg_(self) -> str | None:
        return self.data.decode() if self.format == "svg" else None

    def _repr_png_(self) -> bytes | None:
        return self.data if self.format == "png" else None

    def __repr__(self) -> str:
        return f"<{self.format.upper()} picture of {len(self.data):,} bytes>"


def _cell(value: object) -> str:
    if value is None:
        return ""
    return (
        f"{value:,.10g}" if isinstance(value, float) else f"{value:,}" if type(value) is int else str(value)
    )
