"""conclave worst examples/barrier.py -n 1000 -b 1500"""

from collections import Counter

import conclave
from conclave import Start, Step


class Barrier(conclave.SharedMemory):
    """Everybody waits until all have arrived."""

    def initial(self, who: int, start: Start) -> str:
        return "outside"

    def initial_shared(self, start: Start) -> int:
        return 0

    def visit(self, local: str, arrived: int, step: Step) -> tuple[str, int]:
        if local == "outside":
            return "waiting", arrived + 1
        return ("through" if arrived == self.n else local), arrived

    def finished(self, locals: Counter[str], arrived: int) -> bool:
        return locals["through"] == self.n

    @conclave.always
    def nobody_leaves_early(self, locals: Counter[str], arrived: int) -> bool:
        return not (locals["through"] and locals["outside"])
