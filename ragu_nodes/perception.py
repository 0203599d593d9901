"""The perception unit's node."""

import os
from concurrent.futures import Future, ThreadPoolExecutor

from ragu import msg

from ragu_nodes import topics
from ragu_nodes.carriers import Carrier
from ragu_nodes.plan_carriers import WITH_PLANS
from ragu_nodes.unit_node import UnitNode
from ragu_runtime.events import Found, Tick
from ragu_runtime.units.perception import PerceptionUnit

_TICK_S = 0.05


class PerceptionNode(UnitNode):
    """Runs its unit on a thread of its own, so that a slow detector delays no heartbeat."""

    carriers = WITH_PLANS | {
        Found: Carrier((topics.DETECTIONS,), to_message=lambda _, found: detections(found))
    }
    unit_type = PerceptionUnit

    def __init__(self, name: str) -> None:
        super().__init__(name)
        # A detection takes a core for seconds, and no tick waits on it.
        self._worker = ThreadPoolExecutor(1, initializer=os.nice, initargs=(5,))
        self._handled: list[Future] = []
        self._ticking: Future | None = None
        self.drive(self.unit_type(self.robot, self.settings))
        self.create_timer(_TICK_S, self._tick, clock=self.steady)

    def deliver(self, event: object, report: bool = True) -> None:
        self._handled.append(self._worker.submit(super().deliver, event))

    def close(self) -> None:
        self._worker.shutdown(cancel_futures=True)

    def _tick(self) -> None:
        while self._handled and self._handled[0].done():
            self._handled.pop(0).result()  # a fault of ours on that thread ends the node
        if not self._ticking or self._ticking.done():
            self.deliver(Tick())
            self._ticking = self._handled[-1]


def detections(found: Found) -> msg.Detections:
    scene, views, message = found.scene, found.views, msg.Detections(episode=found.episode)
    for reference, estimate in scene.objects.items():
        for seen in (each for each in estimate.sightings if each.camera in views):
            points = (seen.origin_m + seen.ray)[None] if seen.points is None else seen.points
            pixels = views[seen.camera][0].calibration.project(points)
            message.cameras.append(seen.camera)
            message.names.append(str(reference))
            message.scores.append(seen.score)
            message.boxes.extend([*pixels.min(axis=0) - 2, *pixels.max(axis=0) + 2])
    return message
