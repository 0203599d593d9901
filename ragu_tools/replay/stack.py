"""The nodes' own library objects, driven by steps in place of ROS."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from orpa_core.correction.loading import load_corrector
from orpa_core.language import understand
from ragu_core.arrays import Floats
from ragu_core.control.supervisor import Supervisor
from ragu_core.errors import InputError
from ragu_core.observing import Observer, StaleError
from ragu_core.planner import Planner
from ragu_core.policies.interface import Observation
from ragu_core.retrieval.prune import prune
from ragu_core.robot.description import Robot
from ragu_core.settings import Settings
from ragu_nodes import topics
from ragu_tools.replay.steps import Step

OUTPUTS = {
    "perception": topics.WARPED_POOL.name,
    "retrieval": topics.CANDIDATES.name,
    "policy": topics.CHUNK.name,
    "residual": topics.CORRECTED_CHUNK.name,
}
Given = Sequence[tuple[str, int, Any]]
"""A step's inputs: topic, key and value."""
_JOINTS = topics.JOINT_STATES.name


def needed(step: Step) -> Sequence[tuple[str, int]]:
    """The inputs whose values count. Of images, control wants only the stamps."""
    if step.node == "control":
        return [(t, key) for t, key in step.used if t in (_JOINTS, OUTPUTS["residual"])]
    return [(t, key) for t, key in step.used if t != topics.EPISODE.name]


class Stack:
    """Each node has a method of its name, which returns what the node would have published."""

    def __init__(self, robot: Robot, settings: Settings) -> None:
        self._robot, self._settings = robot, settings
        self.planner = Planner(robot, settings)
        self.corrector = load_corrector(settings.feedback, robot, settings.control)
        self.supervisor = Supervisor(robot, settings)
        self._perception = _perception_for(robot, settings) if settings.guidance.enabled else None
        self._scene: Any = None

    def perception(self, step: Step, given: Given) -> object:
        if not self._perception:
            return None
        if step.call == "look":
            self._scene = None
        pairs = zip(given[::2], given[1::2], strict=True)
        views = {str(topics.camera_of(frame[0])): (frame[2], joints[2]) for joints, frame in pairs}
        if self._scene:
            self._scene = self._perception.refresh(self._scene, views)
        else:
            self._scene = self._perception.look(views, step.text, step.seed)
        return self._scene.warped_pool

    def retrieval(self, step: Step, given: Given) -> object:
        return (pool := given[0][2]) and prune(pool, self._settings.retrieval.top_k)

    def policy(self, step: Step, given: Given) -> object:
        planner, values = self.planner, {topic: value for topic, _, value in given}
        if step.call == "start":
            planner.start(step.seed)
        elif step.call == "candidates" and values[OUTPUTS["retrieval"]]:
            planner.set_candidates(values[OUTPUTS["retrieval"]])
        elif step.call == "plan":
            sampler = planner.sampler
            seen = self._observed(step, given, sampler.cameras, sampler.needs_objects)
            if planner.due(seen.stamp_ns, dict(step.used)[topics.EPISODE.name]):
                return planner.plan(
                    replace(seen, commanded=step.values), values.get(OUTPUTS["residual"])
                )
        return None

    def residual(self, step: Step, given: Given) -> object:
        corrector = self.corrector
        if step.call == "start":
            corrector.start(None if step.values is None else step.values.reshape(-1, 6))
        elif step.call == "chunk":
            if chunk := given[0][2]:
                corrector.set_chunk(chunk, step.now_ns)
        elif step.call == "stop":
            corrector.stop(step.now_ns)
        elif step.call == "issue":
            return corrector.corrected()
        elif step.call in ("hear", "overhear"):
            corrector.hear(understand(step.text), step.now_ns, self._seen(step, given))
        elif corrector.wants_review(step.now_ns):
            corrector.review(step.now_ns, self._seen(step, given))
        return None

    def control(self, step: Step, given: Given) -> Floats | None:
        supervisor, values = self.supervisor, {topic: value for topic, _, value in given}
        controller, watchdog = supervisor.controller, supervisor.controller.watchdog
        sensors = {topic: key for topic, key in step.used if topic not in values}
        watchdog.sensor_stamps_ns, watchdog.force_n = sensors, step.force_n
        if values.get(_JOINTS) is not None:
            watchdog.measured = dict(step.used)[_JOINTS], values[_JOINTS]
        if step.call == "tick":
            return supervisor.tick(step.now_ns)
        if step.call == "hear":
            return None  # what came of it is a step of its own
        if step.call != "chunk":
            supervisor.apply(step.call, step.now_ns, step.text, step.seed)
        elif chunk := values[OUTPUTS["residual"]]:
            try:
                controller.set_chunk(chunk, step.now_ns, sensors)
            except InputError as error:
                controller.refuse(step.now_ns, error)
                raise
        return None

    def _seen(self, step: Step, given: Given) -> Observation | None:
        try:
            return self._observed(step, given, self.corrector.cameras)
        except StaleError:
            return None

    def _observed(
        self, step: Step, given: Given, cameras: Sequence[str], needs_objects: bool = False
    ) -> Observation:
        observer = Observer(cameras, self._settings.policy.image_timeout_s, needs_objects)
        for topic, stamp_ns, value in given:
            if value is None:
                continue
            if topic == _JOINTS:
                observer.add_joints(stamp_ns, value)
            elif topic == topics.OBJECTS.name:
                observer.add_objects(stamp_ns, value)
            elif camera := topics.camera_of(topic):
                observer.add_image(camera, stamp_ns, value)
        task = step.text if step.node == "policy" else self.supervisor.episode.task
        return observer.observe(step.now_ns, task)


def _perception_for(robot: Robot, settings: Settings) -> Any:
    from ragu_core.demos.named_pools import pool_for
    from ragu_core.perception.detector import Detector
    from ragu_core.perception.scene import Perception

    pool = pool_for(settings.retrieval)
    return Perception(robot, pool, Detector(settings.perception), settings.perception)
