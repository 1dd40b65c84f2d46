"""The ticket lock, taken once by each process. It excludes, and needs two writes for each passage.

conclave worst examples/ticket_lock.py -n 100 -b 2n
"""

from collections import Counter
from typing import NamedTuple

import conclave
from conclave import Start, Step

# A process is "outside", the ticket that it waits with, "inside" or "done".
Process = int | str


class Lock(NamedTuple):
    issued: int
    serving: int


class TicketLock(conclave.SharedMemory):
    """Each process draws a ticket, and enters when that is served."""

    counters = ("writes",)

    def initial(self, who: int, start: Start) -> Process:
        return "outside"

    def initial_shared(self, start: Start) -> Lock:
        return Lock(issued=0, serving=0)

    def visit(self, process: Process, lock: Lock, step: Step) -> tuple[Process, Lock]:
        if process == "outside":
            step.count("writes")
            return lock.issued, Lock(lock.issued + 1, lock.serving)
        if process == "inside":
            step.count("writes")
            return "done", Lock(lock.issued, lock.serving + 1)
        return ("inside" if process == lock.serving else process), lock

    def finished(self, processes: Counter[Process], lock: Lock) -> bool:
        return processes["done"] == self.n

    @conclave.always
    def mutual_exclusion(self, processes: Counter[Process], lock: Lock) -> bool:
        return processes["inside"] <= 1
