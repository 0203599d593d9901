"""Near a waypoint the policy and the waypoint take turns, since either may be the one that is
wrong: the policy first, then guidance with no slack, gripper included."""

from dataclasses import dataclass

import numpy as np

from ragu_core.arrays import Floats

_INSIST_S = 2.0
_TRUSTED_PACE = 0.25  # time runs this much slower for a policy that is at work
_LOOK_AHEAD_S = 0.7


@dataclass
class Turns:
    patience_s: float
    """0 never takes the policy's turn away."""
    waited_s: float | None = None
    """None until the tool first comes near."""
    _then_ns: int = 0

    def update(self, now_ns: int, is_near: bool, was_trusted: bool) -> None:
        if self.waited_s is not None:
            pace = _TRUSTED_PACE if was_trusted else 1.0
            self.waited_s += pace * 1e-9 * max(now_ns - self._then_ns, 0)
        elif is_near:
            self.waited_s = 0.0
        self._then_ns = now_ns

    @property
    def insists(self) -> bool:
        into_s = (self.waited_s or 0) % (self.patience_s + _INSIST_S)
        return 0 < self.patience_s <= into_s

    @property
    def is_first_round(self) -> bool:
        return (self.waited_s or 0) < self.patience_s + _INSIST_S


@dataclass(frozen=True)
class Zone:
    """Where the work is: within a radius of a waypoint, or of a stroke."""

    points_m: Floats
    """(N, 3)."""
    radius_m: float

    def holds(self, point_m: Floats) -> bool:
        return bool(np.linalg.norm(self.points_m - point_m, axis=1).min() < self.radius_m)

    def suits(self, positions: Floats, openings: Floats, period_s: float) -> bool:
        """Whether a policy's own plan, (H, 3) and (H,), is to work here: to change its gripper
        inside the zone or, if it does not, to be still inside after a moment. One that is
        confused heads off to where it thinks the object is."""
        ahead = min(round(_LOOK_AHEAD_S / period_s), len(positions) - 1)
        changes = np.flatnonzero((openings[:ahead] > 0.5) != (openings[0] > 0.5))
        return self.holds(positions[changes[0] if len(changes) else ahead // 2]) and (
            len(changes) > 0 or self.holds(positions[ahead])
        )
