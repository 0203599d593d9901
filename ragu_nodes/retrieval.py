"""The retrieval unit's node."""

from ragu_nodes.plan_carriers import WITH_PLANS
from ragu_nodes.unit_node import UnitNode
from ragu_runtime.units.retrieval import RetrievalUnit


class RetrievalNode(UnitNode):
    """It needs no Tick."""

    carriers = WITH_PLANS

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.drive(RetrievalUnit(self.robot, self.settings))
