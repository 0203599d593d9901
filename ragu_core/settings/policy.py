"""The policy, and how its chunks are read."""

from typing import Literal

from ragu_core.errors import InputError
from ragu_core.schema import Record
from ragu_core.settings.declaring import listed, setting


class PolicySettings(Record):
    checkpoint: str = setting(
        "", "A LeRobot folder or hub name, a ragu file, `bundled:NAME` or `openpi:CONFIG:FOLDER`."
    )
    server: str = setting("", "Ask this server, such as `ws://127.0.0.1:8000`, for the chunks.")
    server_timeout_s: float = setting(2.0, "A slower answer counts as a dropped link.", 0.05, 60)
    cameras: str = setting("", "The policy's images as `key=camera,...`, where the names differ.")
    actions: Literal["absolute", "relative", "droid-velocity"] = setting(
        "absolute", "What its arm actions are, once its own post-processing is done."
    )
    tracking_gain: float = setting(0.2, "Share of a DROID action covered in a tick.", 0.01, 1)
    gripper: Literal["open-high", "open-low"] = setting(
        "open-high", "Whether its gripper is open at 1 (ACT) or at 0 (DROID)."
    )
    rate_hz: float = setting(0.0, "The rate of its rows. 0 means the robot's.", 0, 200)
    replan_s: float = setting(0.3, "Time between chunks.", 0.02, 10)
    ensemble: bool = setting(False, "Average overlapping chunks, as ACT's temporal ensembling.")
    ensemble_decay: float = setting(0.01, "Above 0 favours older chunks; below, newer.", -1, 1)
    image_timeout_s: float = setting(0.5, "Nothing is planned from an older image.", 0.02, 5)

    def period_s(self, robot_period_s: float) -> float:
        return 1 / self.rate_hz if self.rate_hz else robot_period_s

    def camera_map(self) -> dict[str, str]:
        pairs = [listed(item, "=") for item in listed(self.cameras)]
        if any(len(pair) != 2 for pair in pairs):
            raise InputError(f"policy.cameras must read key=camera,..., got {self.cameras!r}")
        return {key.removeprefix("observation.images."): camera for key, camera in pairs}
