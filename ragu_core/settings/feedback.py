"""The operator's corrections."""

from ragu_core.schema import Record
from ragu_core.settings.declaring import setting


class FeedbackSettings(Record):
    """The settings under `feedback`."""

    checkpoint: str = setting(
        "", "The learned residual: a file, or `bundled:NAME`. Empty: IK rule."
    )
    step_m: float = setting(0.02, "How far a direction with no amount moves the tool.", 0.001, 0.1)
    step_rad: float = setting(0.1745, "How far a rotation with no amount turns it.", 0.01, 0.8)
    keep_after_grasp: float = setting(
        1.0, "Share of a step that the rule keeps once grasped.", 0, 1
    )
    pause_s: float = setting(0.0, "Each correction pauses the policy's own motion this long.", 0, 5)
    wait_s: float = setting(2.0, "How long `wait` pauses it.", 0, 30)
    calibration: str = setting("", "Names the rig's calibration; `keep` is tied to it.")
    max_translation_m: float = setting(0.1, "Cap on an arm's summed corrections.", 0, 0.3)
    max_rotation_rad: float = setting(0.5, "Cap on an arm's summed rotations.", 0, 1.5)
    ramp_s: float = setting(0.3, "The shortest time over which a correction comes in.", 0.05, 5)
    ease_s: float = setting(0.2, "Its start and its end are rounded off over this time.", 0, 1)
    speed_m_s: float = setting(0.1, "The fastest that a correction moves the tool.", 0.01, 0.5)
    repeat_window_s: float = setting(
        1.5, "The same text on `/feedback` again within this time is a repeat.", 0, 60
    )
