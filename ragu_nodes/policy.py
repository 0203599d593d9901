"""The policy unit's node."""

import time

from ragu_core.planner import sampler_for
from ragu_core.sampler import NO_BASELINES, Baselines
from ragu_nodes.plan_carriers import WITH_PLANS
from ragu_nodes.unit_node import UnitNode
from ragu_runtime.events import Candidates, NominalChunk, Reading, Tick
from ragu_runtime.units.policy import PolicyUnit


class PolicyNode(UnitNode):
    """Ticks at each reading, so that a chunk is planned from images that have just come."""

    carriers = WITH_PLANS
    baselines: Baselines = NO_BASELINES

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._ticked_s = self._inference_ms = 0.0
        sampler = sampler_for(self.robot, self.settings, self.baselines)
        self.drive(PolicyUnit(self.robot, self.settings, sampler))

    def figures(self) -> dict[str, object]:
        return {"inference_ms": round(self._inference_ms, 1)}

    def deliver(self, event: object, report: bool = True) -> None:
        super().deliver(event)
        if isinstance(event, Reading | Candidates):
            self._ticked_s = time.perf_counter()
            super().deliver(Tick())

    def publish(self, event: object) -> None:
        if isinstance(event, NominalChunk):
            self._inference_ms = 1000 * (time.perf_counter() - self._ticked_s)
        super().publish(event)
