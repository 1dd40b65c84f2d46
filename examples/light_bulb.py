"""The prisoners and the light bulb. The mean is n² − n + n·H(n − 1) steps.

conclave expect examples/light_bulb.py -n 100
"""

from collections import Counter

import conclave
from conclave import Start, Step

# Prisoner 0 is the number of times that he has turned the bulb off. The others are "waiting" or "done".
Prisoner = int | str


class LightBulb(conclave.SharedMemory):
    """Each prisoner turns the bulb on once, and one counts them."""

    def initial(self, who: int, start: Start) -> Prisoner:
        return 0 if who == 0 else "waiting"

    def initial_shared(self, start: Start) -> str:
        return "off"

    def visit(self, prisoner: Prisoner, bulb: str, step: Step) -> tuple[Prisoner, str]:
        if prisoner == "waiting" and bulb == "off":
            return "done", "on"
        if isinstance(prisoner, int) and bulb == "on":
            return prisoner + 1, "off"
        return prisoner, bulb

    def finished(self, prisoners: Counter[Prisoner], bulb: str) -> bool:
        return self.n - 1 in prisoners

    def switches(self) -> int:
        return 1

    @conclave.at_end
    def everybody_came(self, prisoners: Counter[Prisoner], bulb: str) -> bool:
        return "waiting" not in prisoners
