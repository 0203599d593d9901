"""The perception unit's node."""

import os
from concurrent.futures import Future, ThreadPoolExecutor

from ragu import msg

from ragu_core.files import cache_folder
from ragu_core.perception.drawing import outline_of, picture_of, save_pictures
from ragu_core.perception.locator import ObjectEstimate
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

    def publish(self, event: object) -> None:
        if isinstance(event, Found) and self.unit.episode.unconfirmed:
            self.guarded(self._show)(event)
        super().publish(event)

    def _show(self, found: Found) -> None:
        """For an operator with no console. Control takes no `confirm` until this is done."""
        scene, path = found.scene, cache_folder() / "found.png"
        waypoints, caption = list(scene.waypoints.points_m), [scene.step.words]
        pictures = [
            picture_of(camera, frame, scene.objects, waypoints=waypoints, caption=caption)
            for camera, (frame, _) in found.views.items()
        ]
        places = "; ".join(f"the {name} at {_place(at)}" for name, at in scene.objects.items())
        text = f"found {places}" if places else "the first step is left to the policy"
        if pictures and places:
            save_pictures(pictures, path)
            text += f"; see {path}"
        self.get_logger().info(f"{text}; if that is right, run `ragu call confirm`")

    def close(self) -> None:
        self._worker.shutdown(cancel_futures=True)

    def _tick(self) -> None:
        while self._handled and self._handled[0].done():
            self._handled.pop(0).result()  # a fault of ours on that thread ends the node
        if not self._ticking or self._ticking.done():
            self.deliver(Tick())
            self._ticking = self._handled[-1]


def _place(estimate: ObjectEstimate) -> str:
    return f"({', '.join(f'{value:.2f}' for value in estimate.middle_m)}) m"


def detections(found: Found) -> msg.Detections:
    scene, views, message = found.scene, found.views, msg.Detections(episode=found.episode)
    for reference, estimate in scene.objects.items():
        for seen in (each for each in estimate.sightings if each.camera in views):
            outline = outline_of(seen, views[seen.camera][0])
            message.cameras.append(seen.camera)
            message.names.append(str(reference))
            message.scores.append(seen.score)
            message.sigmas_m.append(estimate.sigma_m)
            message.boxes.extend([*outline.min(axis=0) - 2, *outline.max(axis=0) + 2])
            message.corners.append(len(outline))
            message.outlines.extend(outline.ravel().tolist())
    return message
