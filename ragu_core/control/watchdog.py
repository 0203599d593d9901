"""What control knows of the sensors, and whether that is a reason not to move."""

from collections import deque
from collections.abc import Iterable

import numpy as np

from ragu_core.arrays import Floats
from ragu_core.robot.description import Robot
from ragu_core.settings import ControlSettings

# A servo may be this late without being off its track.
_LAG_S = 0.4
# An arm that is resumed while it presses on something may back away, and not press much harder.
_FORCE_SLACK_N = 5.0


class Watchdog:
    """Holds the latest readings, and says when they are too old or show a danger."""

    def __init__(self, robot: Robot, settings: ControlSettings, image_timeout_s: float) -> None:
        self._robot, self._settings, self._image_timeout_s = robot, settings, image_timeout_s
        self.measured: tuple[int, Floats] | None = None
        self.sensor_stamps_ns: dict[str, int] = {}
        """The latest stamp on each topic that the policy plans from."""
        self.force_n = self._resumed_at_n = 0.0
        self._commands: deque[Floats] = deque(maxlen=2 + round(_LAG_S / robot.period_s))

    def restart(self) -> None:
        self._resumed_at_n = self.force_n

    def commanded(self, command: Floats | None) -> None:
        if command is None:
            self._commands.clear()
        else:
            self._commands.append(command)

    def stale(self, now_ns: int, sensors: Iterable[str] = ()) -> str | None:
        """Which input is too old, if any."""
        timeout_s = self._settings.state_timeout_s
        if not self.measured or not fresh(self.measured[0], now_ns, timeout_s):
            return f"no joint state in the last {timeout_s:g} s"
        for topic in sensors:
            if not fresh(self.sensor_stamps_ns[topic], now_ns, self._image_timeout_s):
                return f"nothing on {topic} in the last {self._image_timeout_s:g} s"
        return None

    def danger(self, now_ns: int) -> str | None:
        """What is wrong that a person should look at, if anything."""
        settings = self._settings
        self._resumed_at_n = min(self._resumed_at_n, self.force_n)
        if not self.force_n <= max(settings.max_force_n, self._resumed_at_n + _FORCE_SLACK_N):
            return f"a contact force of {self.force_n:.0f} N is over control.max_force_n"
        if not (self._commands and self.measured) or self.stale(now_ns):
            return None
        commands, joints = np.array(self._commands), self.measured[1]
        error = np.maximum(commands.min(0) - joints, joints - commands.max(0))
        error[self._robot.is_gripper] = 0
        if error.max() > settings.max_tracking_error_rad:
            return (
                f"{self._robot.joint_names[error.argmax()]} is {error.max():.2f} rad from its "
                "commands, over control.max_tracking_error_rad"
            )
        return None


def fresh(stamp_ns: int, now_ns: int, timeout_s: float) -> bool:
    # A stamp far in the future is as untrustworthy as an old one.
    return abs(now_ns - stamp_ns) <= timeout_s * 1e9
