"""The perception and retrieval nodes' work on a simulated clock, for evaluation."""

import math
from functools import cache
from weakref import WeakKeyDictionary

import numpy as np

from ragu_core.arrays import Floats
from ragu_core.demos.named_pools import pool_for
from ragu_core.perception.detector import Detector
from ragu_core.perception.scene import NotFoundError, Perception, Survey, Views
from ragu_core.retrieval.prune import prune
from ragu_core.retrieval.routes import Routes
from ragu_core.settings import PerceptionSettings, RetrievalSettings
from ragu_sim.tasks.task import Task

_FRAME_NS = 500_000_000
_DETECTION_NS = 500_000_000
_STILL_M = 0.002
_AFTER_THE_SURVEY = (
    "added_error_m",
    "path_clearance_m",
    "path_smoothing",
    "check_reach",
    "check_obstacles",
)

_detector = cache(Detector)
_surveys: WeakKeyDictionary[Task, tuple[object, Survey | NotFoundError]] = WeakKeyDictionary()
"""Each task's latest first look, which every method that would see the same shares."""


class SimulatedPerception:
    waypoint_error_m: float = np.nan
    """How far the first waypoint of the episode was from the true place to take hold."""

    def __init__(
        self, task: Task, settings: PerceptionSettings, retrieval: RetrievalSettings
    ) -> None:
        self._task, self._settings, self._top_k = task, settings, retrieval.top_k
        self._seeing = settings.model_copy(update=dict.fromkeys(_AFTER_THE_SURVEY, 0))
        self._perception = Perception(
            task.world.robot, pool_for(retrieval), _detector(self._seeing), settings
        )

    def start(self, episode: object, instruction: str) -> Routes:
        """Look at a task that has just been reset."""
        task, key = self._task, (episode, instruction, self._seeing)
        if task not in _surveys or _surveys[task][0] != key:
            try:
                _surveys[task] = key, self._perception.survey(self._views(), instruction)
            except NotFoundError as error:
                _surveys[task] = key, error
        if isinstance(survey := _surveys[task][1], NotFoundError):
            self.waypoint_error_m = np.nan
            raise survey
        self._scene = self._perception.scene_of(survey, task.world.joints, task.seed)
        self._next_ns, self._changed, self._found_at = _FRAME_NS, False, self._places()
        self.waypoint_error_m = task.waypoint_error_m(self._scene.warped_pool.paths[0, 0, -1])
        return prune(self._scene.warped_pool, self._top_k)

    def poll(self, now_ns: int) -> Routes | None:
        """New candidates, half a second after a frame in which an object had moved."""
        if not self._settings.follow_objects or now_ns < self._next_ns:
            return None
        if self._changed:
            self._changed = False
            return prune(self._scene.warped_pool, self._top_k)
        before = self._scene
        if self._is_worth_a_look():
            self._scene = self._perception.refresh(before, self._views())
        self._changed = self._scene.warped_pool is not before.warped_pool
        self._next_ns = now_ns + (_FRAME_NS if self._scene is before else _DETECTION_NS)
        return None

    def _is_worth_a_look(self) -> bool:
        """Drawing frames is most of an episode's cost, so those that would show the watched
        objects just where they were found are skipped."""
        scene, now = self._scene, self._places()
        return any(
            scene.problem or not math.dist(now[role], self._found_at[role]) < _STILL_M
            for role in self._perception.watched(scene, self._task.world.joints)
        )

    def _places(self) -> list[Floats]:
        labels, body = self._task.labels, self._task.world.data.body
        names = self._scene.survey.goal.names
        return [body(labels[n]).xpos.copy() if n in labels else np.full(3, np.nan) for n in names]

    def _views(self) -> Views:
        joints = self._task.world.joints
        return {
            camera: (self._task.rgbd(camera), joints) for camera in self._settings.camera_names()
        }
