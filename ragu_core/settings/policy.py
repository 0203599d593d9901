"""The policy, and how its chunks are read."""

from pathlib import Path
from typing import Literal

from ragu_core.errors import InputError
from ragu_core.policies.actions.space import ActionSpace, GripperRange, load_space
from ragu_core.schema import Record
from ragu_core.settings.declaring import listed, setting


class PolicySettings(Record):
    """Which policy runs, and what its numbers mean."""

    checkpoint: str = setting(
        "", "A LeRobot folder or hub name, a ragu file, `bundled:NAME` or `openpi:CONFIG:FOLDER`."
    )
    server: str = setting("", "Ask this server, such as `ws://127.0.0.1:8000`, for the chunks.")
    server_timeout_s: float = setting(2.0, "A slower answer counts as a dropped link.", 0.05, 60)
    cameras: str = setting(
        "", "The policy's images as `key=camera,...`, where the names differ; or `key=none`."
    )
    space: str = setting(
        "",
        "What its state and actions mean: a name in config/spaces, or the path of a YAML file. "
        "For the robot's own joints, `actions` and `gripper` are enough.",
    )
    actions: Literal["unstated", "absolute", "relative", "delta", "velocity", "droid-velocity"] = (
        setting(
            "unstated",
            "What its joint actions are, once its own post-processing is done. Hardware needs "
            "this or `space` stated; elsewhere `unstated` means `absolute`.",
        )
    )
    tracking_gain: float = setting(
        0.0, "Share of a step or a speed that the arm makes. 0 means the action space's.", 0, 2
    )
    gripper: Literal["unstated", "open-high", "open-low"] = setting(
        "unstated", "Whether its gripper is open at 1 (ACT, and if unstated) or at 0 (DROID)."
    )
    rate_hz: float = setting(
        0.0, "The rate of its rows. 0 means the action space's, or else the robot's.", 0, 200
    )
    replan_s: float = setting(0.3, "Time between chunks.", 0.005, 10)
    ensemble: bool = setting(False, "Average overlapping chunks, as ACT's temporal ensembling.")
    ensemble_decay: float = setting(0.01, "Above 0 favours older chunks; below, newer.", -1, 1)
    image_timeout_s: float = setting(0.5, "Nothing is planned from an older image.", 0.02, 5)

    def action_space(self) -> ActionSpace:
        """The one that these settings state. A checkpoint may tell more when it is loaded."""
        space = self._named_space() if self.space else self._joint_space()
        if self.tracking_gain:
            space = space.changed({"tracking_gain": self.tracking_gain}, "policy")
        return space

    def _joint_space(self) -> ActionSpace:
        gripper = {"gripper": GripperRange(closed=1, open=0)} if self.gripper == "open-low" else {}
        if self.actions == "droid-velocity":
            droid, gripper = load_space("droid"), gripper or {"gripper": GripperRange()}
            return droid.changed({"state": gripper, "action": gripper, "rate_hz": None})
        mode = "absolute" if self.actions == "unstated" else self.actions
        return ActionSpace().changed({"state": gripper, "action": {**gripper, "mode": mode}})

    def _named_space(self) -> ActionSpace:
        space = load_space(self.space)
        mode, gripper = space.action.mode, space.action.gripper
        direction = "open-high" if gripper.open > gripper.closed else "open-low"
        asked = "delta" if self.actions == "droid-velocity" else self.actions
        if asked not in ("unstated", mode) or self.gripper not in ("unstated", direction):
            raise InputError(
                f"policy.space {self.space} has {mode} actions and an {direction} gripper; leave "
                "policy.actions and policy.gripper unset, or write a space that `extends` it"
            )
        return space

    def period_s(self, robot_period_s: float) -> float:
        rate_hz = self.rate_hz or (self.space and load_space(self.space).rate_hz)
        return 1 / rate_hz if rate_hz else robot_period_s

    def require_actions(self) -> None:
        """For hardware, where a guess could swing the arm. ragu's own files state their own."""
        path = Path(self.checkpoint).expanduser()
        is_foreign = self.checkpoint and not (path.suffix == ".safetensors" or path.is_file())
        if self.actions == "unstated" and not self.space and (self.server or is_foreign):
            raise InputError(
                f"a real arm needs to know what the actions of {self.server or self.checkpoint} "
                "are; set policy.actions to absolute, relative, delta, velocity or droid-velocity, "
                "or set policy.space"
            )

    def camera_map(self) -> dict[str, str]:
        pairs = [listed(item, "=") for item in listed(self.cameras)]
        if any(len(pair) != 2 for pair in pairs):
            raise InputError(f"policy.cameras must read key=camera,..., got {self.cameras!r}")
        return {key.removeprefix("observation.images."): camera for key, camera in pairs}
