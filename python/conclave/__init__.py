"""Conclave measures what a distributed protocol costs: its worst case, its mean, and whether it is right.

Derive a class from `SharedMemory`, `Population` or `Network`, and give it to `worst`, `expect`,
`sample`, `verify` or `sweep`. The `conclave` command takes the file that holds it.
"""

from ._commands import Result, Study, diagram, expect, replay, sample, sweep, verify, worst
from ._errors import Error, LimitError, ProtocolError, UsageError
from ._kinds import Network, Population, SharedMemory, always, at_end, outcome
from ._native import __version__
from ._payload import Payload
from ._rows import Picture, Row, Rows, Verdicts
from ._step import Start, Step

__all__ = [
    "Error",
    "LimitError",
    "Network",
    "Payload",
    "Picture",
    "Population",
    "ProtocolError",
    "Result",
    "Row",
    "Rows",
    "SharedMemory",
    "Start",
    "Step",
    "Study",
    "UsageError",
    "Verdicts",
    "__version__",
    "always",
    "at_end",
    "diagram",
    "expect",
    "outcome",
    "replay",
    "sample",
    "sweep",
    "verify",
    "worst",
]
