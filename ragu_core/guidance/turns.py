"""Near a waypoint the policy and the waypoint take turns, since either may be the one that is
wrong: the policy first, then guidance with no slack, gripper included."""

from dataclasses import dataclass

_INSIST_S = 2.0
_TRUSTED_PACE = 0.25  # time runs this much slower for a policy that is at work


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
