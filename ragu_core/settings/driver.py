"""The link to a real arm."""

from ragu_core.schema import Record
from ragu_core.settings.declaring import setting


class DriverSettings(Record):
    """The settings under `driver`."""

    file: str = setting("", "The arm's topics and gripper. Empty: the robot's in config/drivers.")
    command_timeout_s: float = setting(
        0.3, "Disarm if a moving arm gets no command for this long after one was due.", 0.05, 1
    )
