"""The names that serving/ still imports."""

from ragu_core.policies.actions.codec import ActionCodec
from ragu_core.policies.interface import blank_observation as blank_observation
from ragu_core.robot.description import Robot
from ragu_core.settings import PolicySettings


class ActionSpace(ActionCodec):
    """The codec that the settings state."""

    def __init__(self, robot: Robot, settings: PolicySettings) -> None:
        super().__init__(settings.action_space(), robot, settings.rate_hz)
        self.settings = settings
        self.kind = "absolute" if settings.actions == "unstated" else settings.actions
