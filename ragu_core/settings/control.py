"""What the arm is allowed to do."""

import math

from pydantic import model_validator

from ragu_core.schema import Record
from ragu_core.settings.declaring import listed, setting


class ControlSettings(Record):
    """The settings under `control`."""

    limits: bool = setting(
        True, "Off sends each chunk's rows as they are, to a simulator with limits of its own."
    )
    speed_scale: float = setting(0.5, "Share of the robot's speed limits to allow.", 0.01, 1)
    acceleration_scale: float = setting(0.5, "Share of its acceleration and jerk limits.", 0.01, 1)
    blend_s: float = setting(0.3, "The shortest time over which a new chunk takes over.", 0.01, 2)
    state_timeout_s: float = setting(0.3, "Hold if the joint state is older.", 0.01, 2)
    chunk_timeout_s: float = setting(1.5, "The longest that a chunk may take to come.", 0.05, 10)
    node_timeout_s: float = setting(5.0, "Hold if a node is silent for longer.", 1, 120)
    resume_within_s: float = setting(3.0, "A hold that lasts longer becomes a stop.", 0, 120)
    first_chunk_timeout_s: float = setting(
        15.0, "The same for the wait after a start, a resume or a new task.", 0.1, 600
    )
    episode_timeout_s: float = setting(
        180.0, "End an episode this long after its start or last resume.", 1, 86_400
    )
    confirm: bool = setting(
        True, "On hardware, a guided episode shows what it found and waits for `confirm`."
    )
    max_jump_rad: float = setting(
        0.3,
        "Stop at a chunk whose first action is further away, and out of reach in time.",
        0.01,
        7,
    )
    max_tracking_error_rad: float = setting(
        0.2, "Stop if a joint is further from all of its last 0.4 s of commands.", 0.01, 10
    )
    max_force_n: float = setting(30.0, "Stop at this contact force, if it is reported.", 1, 500)
    workspace_m: str = setting("", "Narrows the robot's box to `x,y,z,x,y,z`, low corner first.")
    table_margin_m: float = setting(0.01, "How far under the table a command may go.", -0.5, 0.1)
    arm_distance_m: float = setting(
        0.01, "The least gap between the arms' capsules, fingers aside.", -0.1, 0.5
    )
    home_speed_rad_s: float = setting(0.4, "The fastest joint's speed on the way home.", 0.02, 1)

    def workspace(self) -> tuple[list[float], list[float]]:
        """The lowest corner and the highest."""
        values = [float(value) for value in listed(self.workspace_m)]
        return values[:3] or [-math.inf] * 3, values[3:] or [math.inf] * 3

    @model_validator(mode="after")
    def _is_a_box(self) -> "ControlSettings":
        try:
            ordered = [low < high for low, high in zip(*self.workspace(), strict=True)]
        except ValueError:
            ordered = []
        if ordered != [True] * 3 or len(listed(self.workspace_m)) not in (0, 6):
            raise ValueError("workspace_m must be six numbers: the lowest corner, then the highest")
        return self
