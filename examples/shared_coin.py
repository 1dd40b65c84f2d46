"""Aspnes and Herlihy's shared coin. At n = k = 2, an adversary can force 75 expected moves.

conclave expect examples/shared_coin.py -n 4 --scheduler adversary --set k=2
"""

from collections import Counter

import conclave
from conclave import Start, Step

# A process is about to "flip", to add 1 or -1, or to "read", or else it has decided "heads" or "tails".
Stage = int | str


class SharedCoin(conclave.SharedMemory):
    """Everybody adds coin flips to a counter, and decides once it has drifted by kn."""

    parameters = {"k": 2}
    k: int

    def initial(self, who: int, start: Start) -> Stage:
        return "flip"

    def initial_shared(self, start: Start) -> int:
        return 0

    def visit(self, stage: Stage, drift: int, step: Step) -> tuple[Stage, int]:
        if stage == "flip":
            return (1 if step.flip() else -1), drift
        if isinstance(stage, int):
            return "read", drift + stage
        if stage == "read":
            decision = "heads" if drift > 0 else "tails"
            return (decision if abs(drift) >= self.k * self.n else "flip"), drift
        return stage, drift

    def finished(self, stages: Counter[Stage], drift: int) -> bool:
        return stages["heads"] + stages["tails"] == self.n

    @conclave.outcome
    def split(self, stages: Counter[Stage], drift: int) -> bool:
        return "heads" in stages and "tails" in stages
