"""A simulated operator, who watches the true scene and speaks in the six direction phrases.

Every 0.5 to 1 s they look, and name the largest error if it is over 6 mm (or 5 degrees). The words
arrive 0.3 to 0.5 s later. They give no amounts.
"""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ragu_core.arrays import Floats
from ragu_sim.tasks.task import Task

Transcript = Sequence[tuple[int, str]]
"""What was said, and when it arrived, in ns."""

_LOOK_EVERY_S = (0.5, 1.0)
_LATE_S = (0.3, 0.5)
_DEAD_ZONE = np.array([0.006, 0.006, 0.006, np.inf, np.inf, np.radians(5)])
_HOPELESS_M = 0.12
# By axis: what is said when the correction needed is positive, and when it is negative.
_PHRASES = {
    0: ("too close", "too far"),
    1: ("too right", "too left"),
    2: ("too low", "too high"),
    5: ("too clockwise", "too counterclockwise"),
}


@dataclass
class Operator:
    """Watches one episode's true state, and says how the arm's aim is off."""

    task: Task
    seed: int
    wrong_share: float = 0.0
    """The share of phrases that are replaced at random by another direction phrase."""
    script: Transcript | None = None
    """Words to say whatever the scene shows, for control experiments."""

    def __post_init__(self) -> None:
        self._rng = np.random.default_rng([self.seed, 2])
        self._next_look_ns = self._after(0, (0.0, _LOOK_EVERY_S[1]))
        self._on_the_way = deque(self.script or ())
        self.transcript: list[tuple[int, str]] = []

    def speak(self, now_ns: int, nominal: Floats) -> str | None:
        """The words that arrive this tick. `nominal` is the joints less the corrections."""
        if self.script is None and now_ns >= self._next_look_ns:
            self._next_look_ns = self._after(now_ns, _LOOK_EVERY_S)
            arrival_ns = self._after(now_ns, _LATE_S)
            if words := self._look(nominal):
                self._on_the_way.append((arrival_ns, words))
        if not self._on_the_way or self._on_the_way[0][0] > now_ns:
            return None
        self.transcript.append(self._on_the_way.popleft())
        return self.transcript[-1][1]

    def _look(self, nominal: Floats) -> str | None:
        robot = self.task.world.robot
        # Drawn whether used or not, so that every method meets the same timing.
        is_wrong, wrong_choice = self._rng.random() < self.wrong_share, self._rng.random()
        errors = {
            arm: (miss.reshape(2, 3) @ robot.base_from_operator).ravel() / _DEAD_ZONE
            for arm, miss in self.task.misses(nominal).items()
            if np.linalg.norm(miss[:3]) < _HOPELESS_M
        }
        arm = max(errors, key=lambda arm: np.abs(errors[arm]).max(), default=None)
        if arm is None or np.abs(errors[arm]).max() <= 1:
            return None
        axis = int(np.abs(errors[arm]).argmax())
        phrase = _PHRASES[axis][int(errors[arm][axis] < 0)]
        if is_wrong:
            others = [other for at in range(3) for other in _PHRASES[at] if other != phrase]
            phrase = others[int(wrong_choice * len(others))]
        return f"{robot.arms[arm].name} arm {phrase}" if len(robot.arms) > 1 else phrase

    def _after(self, now_ns: int, range_s: tuple[float, float]) -> int:
        return now_ns + round(1e9 * self._rng.uniform(*range_s))
