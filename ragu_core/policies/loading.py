"""The policy that the settings name."""

from ragu_core.files import weights_path
from ragu_core.policies.flow_policy import FlowPolicy
from ragu_core.policies.interface import Policy
from ragu_core.policies.lerobot_policy import LeRobotPolicy
from ragu_core.robot.description import Robot
from ragu_core.settings import PolicySettings


def load_policy(settings: PolicySettings, robot: Robot) -> Policy:
    """A folder is a LeRobot checkpoint; a file is one of ragu's flow policies."""
    path = weights_path(settings.checkpoint)
    return LeRobotPolicy(path, robot) if path.is_dir() else FlowPolicy.load(path, robot)
