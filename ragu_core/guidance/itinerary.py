"""Where the arm is in its task: the phase, and the paths and the place of work that go with it."""

import numpy as np

from ragu_core.arrays import Floats
from ragu_core.demos.categories import category_named
from ragu_core.guidance.phases import Phase, PhaseTracker
from ragu_core.retrieval.routes import Routes
from ragu_core.settings import GuidanceSettings

_RELEASED_WITHIN_M = 0.12
_TOUCHED_M = 0.015
_REOPEN_ABOVE_M = np.array([0.0, 0.0, 0.06])
_RETREAT_M = np.array([[0.0, 0.0, 0.0], [0.0, 0.0, 0.08]])
_WIPED_M = 0.08


class Itinerary:
    def __init__(self, routes: Routes, settings: GuidanceSettings) -> None:
        self.routes, self._anchors = routes, settings.anchor
        self.category = category_named(routes.category)
        self.phase, self._tracker = Phase.REACH, PhaseTracker(settings.empty_opening)
        self._taken_at: Floats | None = None
        self.moved_by_m: Floats | None = None
        """(3,) how far this phase's waypoint has been moved, to where the policy was going."""

    def update(
        self, stamp_ns: int, tool: Floats, opening: float, may_end: bool, told: float | None = None
    ) -> None:
        """A push has no grasp to go by: it starts at its first waypoint, and ends at its second
        once it `may_end`."""
        before, (start, end) = self.phase, self._carries()[0, [0, -1]]
        if self.category.grasps:
            at_release = bool(np.linalg.norm(tool - end) < _RELEASED_WITHIN_M)
            self.phase = self._tracker.update(stamp_ns, opening, at_release, told)
        elif before == Phase.REACH and np.linalg.norm(tool - start) < _TOUCHED_M:
            self.phase = Phase.CARRY
        elif before == Phase.CARRY and may_end and np.linalg.norm(tool - end) < _TOUCHED_M:
            self.phase = Phase.DONE
        if self.phase not in (before, Phase.DONE):
            self.moved_by_m = None
        if self.phase == Phase.REACH:
            self._taken_at = None
        elif self._anchors and self.category.grasps and (before == Phase.REACH or self.dwell_s):
            self._taken_at = tool if self.phase == Phase.CARRY else self._taken_at

    @property
    def dwell_s(self) -> float:
        return self._tracker.dwell_s

    @property
    def fingers_busy(self) -> bool:
        """Whether they are still closing on the object, or letting it go."""
        if self.phase == Phase.DONE:
            return not self._tracker.is_open
        return self.phase == Phase.CARRY and self._tracker.is_closing

    @property
    def reopening(self) -> bool:
        """After a miss the fingers open above the object, or they would shove it about."""
        return self.phase == Phase.REACH and not self._tracker.is_open

    @property
    def opening(self) -> float:
        """The gripper's state during this phase."""
        return float(self.phase != Phase.CARRY and self.category.grasps)

    def paths(self) -> Floats:
        """(K, P, 3)."""
        if self.phase == Phase.REACH:
            return self._moved(self.routes.paths[:, 0]) + self.reopening * _REOPEN_ABOVE_M
        carries = self._carries()
        if self.phase == Phase.CARRY:
            return carries
        return np.tile(carries[0, -1] + _RETREAT_M, (len(carries), 1, 1))

    def work(self) -> Floats:
        """(N, 3) the phase's waypoint, or the stretch of a stroke along which the work is done."""
        stroke = self._carries()[0]
        if self.category.on_furniture and (self.phase == Phase.CARRY or not self.category.grasps):
            return stroke
        if self.phase == Phase.CARRY and not self.category.lifts:
            return stroke[np.linalg.norm(stroke - stroke[-1], axis=1) < _WIPED_M]
        return self.paths()[0, -1:]

    def _moved(self, paths: Floats) -> Floats:
        if self.moved_by_m is None:
            return paths
        # Most of the move comes early, since the tool is already near the end of the path.
        shares = np.minimum(np.linspace(0, 2, paths.shape[1]), 1)
        return paths + shares[:, None] * self.moved_by_m

    def _carries(self) -> Floats:
        """A grasp shows where the object really was, so the second phase starts from there. All of
        a drawer's stroke moves with it, and a wipe keeps its height."""
        carries = self.routes.paths[:, 1]
        if self.phase != Phase.REACH:
            carries = self._moved(carries)
        if self._taken_at is None:
            return carries
        shares = np.repeat(np.linspace(1, 0, carries.shape[1])[:, None], 3, axis=1)
        shares[:, [self.category.on_furniture] * 2 + [not self.category.lifts]] = 1
        return carries + shares * (self._taken_at - carries[0, 0])
