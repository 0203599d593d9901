"""What the arm is allowed to do."""

from ragu_core.schema import Record
from ragu_core.settings.declaring import setting


class ControlSettings(Record):
    speed_scale: float = setting(0.5, "Share of the robot's speed limits to allow.", 0.01, 1)
    acceleration_scale: float = setting(0.5, "Share of its acceleration limits.", 0.01, 1)
    blend_s: float = setting(0.3, "The shortest time over which a new chunk takes over.", 0.01, 2)
    state_timeout_s: float = setting(0.3, "Hold if the joint state is older.", 0.01, 2)
    chunk_timeout_s: float = setting(1.5, "Hold if the chunk's observation is older.", 0.05, 10)
