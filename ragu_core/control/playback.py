"""Playing a chunk from where the arm has got to, so that a join has no step in it."""

from dataclasses import dataclass, replace

import numpy as np

from ragu_core.arrays import Floats, Mask
from ragu_core.control.chunk import Chunk

_MAX_SKIP_NS = 300_000_000
_SHIFTS = 41
# A shift must gain this much to be worth a second, or noise would skip a pause for the gripper.
_SHIFT_COST_RAD_S = 0.05
_MAX_BLEND_RAD_S = 0.5


@dataclass(frozen=True)
class Playback:
    """A chunk as it is being played: slid in time, and with a gap that is fading out."""

    chunk: Chunk
    shift_ns: int
    joined_ns: int
    gap: Floats
    blend_ns: int

    @classmethod
    def join(
        cls, chunk: Chunk, command: Floats, command_ns: int, is_gripper: Mask, blend_s: float
    ) -> "Playback":
        """Take up `chunk` after `command`, which is due at `command_ns`.

        The arm moved on, or stood still, while the chunk was computed. So the chunk is slid in
        time until it passes the command as closely as it can, which leaves a gap across the
        direction of travel and none along it. That gap then fades out.
        """
        earliest_ns = min(int(chunk.stamps_ns[0]) - command_ns, 0)
        shifts = np.append(np.linspace(earliest_ns, _MAX_SKIP_NS, _SHIFTS).astype(np.int64), 0)
        wanted = command - chunk.residual_at(command_ns)
        gaps = (wanted - chunk.nominal_at(command_ns + shifts)) * ~is_gripper
        costs = np.linalg.norm(gaps, axis=1) + _SHIFT_COST_RAD_S * 1e-9 * np.abs(shifts)
        best = costs.argmin()
        blend_s = max(blend_s, min(np.abs(gaps[best]).max(), 2 * np.pi) / _MAX_BLEND_RAD_S)
        return cls(chunk, int(shifts[best]), command_ns, gaps[best], round(blend_s * 1e9))

    @classmethod
    def as_planned(cls, chunk: Chunk) -> "Playback":
        return cls(chunk, 0, chunk.observed_ns, np.zeros(chunk.nominal.shape[1]), 1)

    def before(self, stamp_ns: int, period_ns: int) -> Floats:
        """The target a period earlier. During a pause only the residual has changed since."""
        is_paused = stamp_ns - period_ns < self.chunk.paused_until_ns
        earlier = replace(self, shift_ns=self.shift_ns + period_ns) if is_paused else self
        return earlier.target(stamp_ns - period_ns)

    def ticked(self, now_ns: int, period_ns: int) -> "Playback":
        """A tick spent paused puts the rest of the chunk off by a tick."""
        if now_ns < self.chunk.paused_until_ns:
            return replace(self, shift_ns=self.shift_ns - period_ns)
        return self

    def covers(self, stamp_ns: int) -> bool:
        return bool(stamp_ns + self.shift_ns <= self.chunk.stamps_ns[-1])

    def target(self, stamp_ns: int) -> Floats:
        left = min(max(1 - (stamp_ns - self.joined_ns) / self.blend_ns, 0.0), 1.0)
        nominal = self.chunk.nominal_at(stamp_ns + self.shift_ns)
        return nominal + self.chunk.residual_at(stamp_ns) + left * self.gap
