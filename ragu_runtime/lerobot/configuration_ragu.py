"""The `--policy.` arguments of `lerobot-eval --policy.type=ragu`."""

from dataclasses import dataclass, field
from typing import Any

from lerobot.configs.policies import PreTrainedConfig

from ragu_core.errors import InputError

_NO_TRAINING = "ragu wraps a trained policy, and cannot be trained itself"


@PreTrainedConfig.register_subclass("ragu")
@dataclass
class RaguConfig(PreTrainedConfig):
    """Which checkpoint to wrap, and what ragu is told about each episode."""

    # A LeRobot folder or hub name.
    checkpoint: str = ""
    # Needed only if the policy moves joints.
    robot: str = ""
    # ragu's settings by name. They override those in the YAML file.
    settings: dict[str, Any] = field(default_factory=dict)
    settings_file: str = ""
    # In place of the environment's own description.
    task: str = ""
    # The poses of objects that start in the same place in every episode.
    objects: dict[str, Any] = field(default_factory=dict)
    # An operator's words, by the step at which they are said.
    feedback: dict[int, str] = field(default_factory=dict)
    # MODULE:FUNCTION. Given an observation, its environment's index and the step, it returns any
    # of `objects`, `rgbd`, `candidates` and `feedback`.
    observe: str = ""

    observation_delta_indices = action_delta_indices = reward_delta_indices = None

    def validate_features(self) -> None:
        """The wrapped checkpoint has its own, which are checked as it loads."""

    def get_optimizer_preset(self) -> None:
        raise InputError(_NO_TRAINING)

    def get_scheduler_preset(self) -> None:
        raise InputError(_NO_TRAINING)
