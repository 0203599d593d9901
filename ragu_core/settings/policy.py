"""The policy, and how its chunks are read."""

from pathlib import Path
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
    cameras: str = setting(
        "", "The policy's images as `key=camera,...`, where the names differ; or `key=none`."
    )
    actions: Literal["unstated", "absolute", "relative", "droid-velocity"] = setting(
        "unstated",
        "What its arm actions are, once its own post-processing is done. Hardware needs it "
        "stated; elsewhere `unstated` means `absolute`.",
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

    def require_actions(self) -> None:
        """For hardware, where a guess could swing the arm. ragu's own files state their own."""
        path = Path(self.checkpoint).expanduser()
        is_foreign = self.checkpoint and not (path.suffix == ".safetensors" or path.is_file())
        if self.actions == "unstated" and (self.server or is_foreign):
            raise InputError(
                f"a real arm needs to know what the actions of {self.server or self.checkpoint} "
                "are; set policy.actions to absolute, relative or droid-velocity"
            )

    def camera_map(self) -> dict[str, str]:
        pairs = [listed(item, "=") for item in listed(self.cameras)]
        if any(len(pair) != 2 for pair in pairs):
            raise InputError(f"policy.cameras must read key=camera,..., got {self.cameras!r}")
        return {key.removeprefix("observation.images."): camera for key, camera in pairs}
