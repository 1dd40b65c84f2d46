"""Angluin, Aspnes and Eisenstat's approximate majority. From 3 against 2, the majority wins 11 times in 16.

conclave expect examples/majority.py -n 50 --set lead=3 --measure majority_wins
"""

from collections import Counter

import conclave
from conclave import Start, Step


class Majority(conclave.Population):
    """An agent gives its opinion to a blank one, and blanks one of the other opinion."""

    parameters = {"lead": 1}
    lead: int

    def census(self, start: Start) -> dict[str, int]:
        ahead = self.n // 2 + self.lead
        return {"A": ahead, "B": self.n - ahead}

    def meet(self, initiator: str, responder: str, step: Step) -> tuple[str, str]:
        if initiator in ("blank", responder):
            return initiator, responder
        return initiator, (initiator if responder == "blank" else "blank")

    @conclave.outcome
    def majority_wins(self, agents: Counter[str]) -> bool:
        return agents["A"] == self.n
