"""Choosing demonstrations, and steering along them."""

from typing import Literal

from ragu_core.schema import Record
from ragu_core.settings.declaring import listed, setting


class RetrievalSettings(Record):
    """Which demos are warped, and how many paths are kept."""

    pool: str = setting(
        "",
        "Pool files or `metaworld:TASK,...`, at most one for each skill, as `a;b;...` or a list. "
        "A skill with none uses the pool that ships for it.",
    )
    pool_size: int = setting(0, "Use only this many demos, drawn at random. 0: all.", 0, 10_000)
    pool_draw: int = setting(0, "The seed of that draw.", 0, 1_000_000)
    top_k: int = setting(8, "Candidates kept by DTW.", 1, 1000)

    def pool_names(self) -> list[str]:
        return listed(self.pool, ";")


class GuidanceSettings(Record):
    """How a policy is steered along the paths."""

    enabled: bool = setting(True, "Off runs the policy alone, with no perception or retrieval.")
    step: Literal["gauss-newton", "gradient"] = setting(
        "gauss-newton", "`gradient` is the paper's step, with each row capped at norm 1."
    )
    baseline: Literal["", "ragu-paper", "attract", "replay"] = setting(
        "", "Run this method in place of ragu's own guidance. `--method` sets it."
    )
    select: Literal["gradient", "distance"] = setting(
        "gradient", "Follow the candidate with the smallest cost gradient, or the nearest one."
    )
    weight: float = setting(1.0, "Scales the step. Zero gives the policy's own output.", 0, 1000)
    speed_m_s: float = setting(0.2, "The pace at which rows are spaced along the path.", 0.01, 1)
    tube_m: float = setting(
        0.01,
        "A row this near its target is left alone. It scales with a waypoint's error over 1 cm.",
        0,
        0.2,
    )
    handover_m: float = setting(
        0.13, "This near the work, a policy that means to stay is not steered. 0: never.", 0, 0.5
    )
    anchor: bool = setting(True, "Start the second phase from where the grasp really was.")
    correct_from_policy: bool = setting(
        True, "Count a correction from where the policy means to grasp, not from the waypoint."
    )
    patience_s: float = setting(
        1.0, "A policy that lingers near a waypoint this long is taken to it. 0: never.", 0, 60
    )
    align_grasp: bool = setting(True, "Turn the fingers to close across a long object.")
    hold_other_arms: bool = setting(True, "Keep still every arm but the one that is guided.")
    keep_candidate: bool = setting(True, "Select once a phase rather than once a chunk.")
    gripper_radius_m: float = setting(
        0.06, "The gripper may change state only this close to a waypoint. 0: anywhere.", 0, 0.5
    )
    grasp_height_m: float = setting(
        0.006, "The gripper may close at most this far above the grasp.", 0, 0.5
    )
    empty_opening: float = setting(0.02, "A gripper that closes further holds nothing.", 0, 0.8)
    max_grasps: int = setting(6, "Give up after this many have missed or been lost.", 1, 1000)
    gripper_timeout_s: float = setting(3.0, "A policy that insists this long gets its way.", 0, 60)
    step_timeout_s: float = setting(
        120.0,
        "A step that takes longer ends the episode. Time spent stopped is not counted.",
        1,
        86_400,
    )
