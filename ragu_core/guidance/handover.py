"""Deciding, from a policy's own unsteered plans, whether it can finish the work by itself.

A policy that sees the work, as through a wrist camera, names the same spot in plan after plan
while the arm moves. One that is confused hovers, wanders, or names a new spot each time.
"""

from dataclasses import dataclass

import numpy as np

from ragu_core.arrays import Floats

_SAME_SPOT_M = 0.02
_SETTLING_S, _LOOK_AHEAD_S = 0.2, 0.4
_TOUCHDOWN_M = 0.01


@dataclass(frozen=True)
class Zone:
    """Where the work is: within a radius of a waypoint, or of a stroke."""

    points_m: Floats
    """(N, 3)."""
    radius_m: float

    def holds(self, point_m: Floats) -> bool:
        return bool(np.linalg.norm(self.points_m - point_m, axis=1).min() < self.radius_m)


@dataclass
class Handover:
    """For one phase. `work` is "grip", "push" or "wipe", and `opening` the gripper's state."""

    work: str
    opening: float
    period_s: float
    trusted: bool = False
    spot_m: Floats | None = None
    """Where the policy's last plan did the work."""

    def judge(self, positions: Floats, openings: Floats, zone: Zone) -> bool:
        """Whether a plan, (H, 3) and (H,), is to be left alone."""
        before, spot = self.spot_m, self._spot_of(positions, openings)
        self.spot_m = spot
        if self.trusted:
            ahead = positions[min(round(_LOOK_AHEAD_S / self.period_s), len(positions) - 1)]
            self.trusted = zone.holds(ahead if spot is None or self.work != "grip" else spot)
        elif spot is not None and before is not None:
            is_steady = bool(np.linalg.norm(spot - before) < _SAME_SPOT_M)
            self.trusted = is_steady and zone.holds(spot)
        return self.trusted

    def _spot_of(self, positions: Floats, openings: Floats) -> Floats | None:
        """Where it works the gripper, comes down to push, or stops wiping."""
        if self.work == "wipe":
            return positions[-1]
        if self.work == "push":
            return positions[np.argmax(positions[:, 2] < positions[:, 2].min() + _TOUCHDOWN_M)]
        if not len(changed := np.flatnonzero(np.abs(openings - self.opening) > 0.5)):
            return None
        return positions[min(changed[0] + round(_SETTLING_S / self.period_s), len(positions) - 1)]
