"""Chang and Roberts's election on a ring: n(n + 1)/2 + n messages at worst, and n·H(n) + n on average.

conclave worst examples/chang_roberts.py -n 8
"""

from typing import NamedTuple

import conclave
from conclave import Start, Step


class Node(NamedTuple):
    identity: int
    leader: int | None = None


class ChangRoberts(conclave.Network):
    """Everybody sends his identity round the ring, and only the largest comes back."""

    topology = "ring"
    delivery = "fifo"
    identities = True

    def initial(self, identity: int, start: Start) -> Node:
        return Node(identity)

    def wake(self, node: Node, step: Step) -> Node:
        step.send(0, ("candidate", node.identity))
        return node

    def receive(self, node: Node, port: int, message: tuple[str, int], step: Step) -> Node:
        kind, identity = message
        if kind == "candidate" and identity == node.identity:
            step.send(0, ("elected", identity))
        elif identity > node.identity:
            step.send(0, message)
        return Node(node.identity, leader=identity) if kind == "elected" else node

    @conclave.at_end
    def all_know_the_largest(self, nodes: tuple[Node, ...]) -> bool:
        return all(node.leader == self.n - 1 for node in nodes)
