"""The simulator."""

from ragu_core.schema import Record
from ragu_core.settings.declaring import setting


class SimSettings(Record):
    """The settings under `sim`."""

    scene: str = setting("", "The simulated task. Empty means the robot's usual one.")
    shift: str = setting("none", "What differs from the policy's training.")
    operator: bool = setting(False, "In `ragu eval`, a simulated operator gives feedback.")
    episodes: int = setting(0, "Episodes to run. 0: until interrupted.", 0, 1_000_000)
    seed: int = setting(0, "The first episode's seed; each later one adds 1.", 0, 900_000_000)
    added_error_m: float = setting(
        0.0, "For experiments: noise on each waypoint, as a deviation on each axis.", 0, 0.1
    )
