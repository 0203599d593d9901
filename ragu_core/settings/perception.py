"""Finding the objects."""

from pathlib import Path
from typing import Literal

from ragu_core.errors import InputError
from ragu_core.files import state_folder
from ragu_core.schema import Record
from ragu_core.settings.declaring import listed, setting


class PerceptionSettings(Record):
    """How objects are found, and where the waypoints go on them."""

    cameras: str = setting("external", "The cameras that look for the objects, as `a,b,...`.")
    detector: str = setting(
        "google/owlvit-base-patch32",
        "Hub name or folder of an OWL-ViT, OWLv2, Grounding DINO or DETR; `simulated`; or `given`.",
    )
    short_edge_px: int = setting(
        800, "The image's short edge, as DETR or Grounding DINO sees it.", 64, 1600
    )
    locator: Literal["auto", "masks", "tabletop"] = setting(
        "auto", "`masks`, or depth alone. `auto` takes masks if the detector takes any words."
    )
    segmenter: str = setting("facebook/sam2.1-hiera-tiny", "The SAM 2 that draws the masks.")
    checker: str = setting("google/siglip2-base-patch16-224", "The SigLIP that checks each name.")
    remembered: str = setting(
        "", "The file of objects that were shown. Empty for the one in ragu's state folder."
    )
    min_score: float = setting(0.35, "With `tabletop`, a lower score counts as not found.", 0, 1)
    max_disagreement_m: float = setting(0.05, "A view further from the rest is dropped.", 0.005, 1)
    follow_objects: bool = setting(True, "Warp again when an object has moved.")
    release_clearance_m: float = setting(0.035, "Release this far above the destination.", 0, 0.3)
    path_clearance_m: float = setting(0.06, "Paths travel this far above waypoints.", 0, 0.5)
    path_smoothing: float = setting(
        0.06, "Round paths off over this share of their length.", 0, 0.2
    )
    pull_m: float = setting(0.14, "How far to pull a drawer open.", 0.02, 0.6)
    swing_deg: float = setting(80.0, "How far to swing a door open.", 10, 120)
    hand_opening_m: float = setting(
        0.08, "What is wider than this, and open at the top, is held by its rim.", 0.01, 0.5
    )
    search_s: float = setting(
        10.0, "End the episode when an object has not been found for this long.", 0, 3600
    )
    if_not_found: Literal["default", "unguided", "wait"] = setting(
        "default",
        "After 2 s, leave the step to the policy; or keep still and look on. The default is to "
        "wait on hardware, and otherwise to go unguided.",
    )
    max_attempts: int = setting(
        3, "A step is tried this often while the cameras show it undone. 0: do not look.", 0, 100
    )
    check_reach: bool = setting(True, "Mark paths that the arm cannot reach, for pruning to drop.")
    check_obstacles: bool = setting(True, "The same for paths through what the depth shows.")
    obstacle_margin_m: float = setting(0.04, "The room that a path should leave above it.", 0, 0.3)

    @property
    def uses_cameras(self) -> bool:
        """If not, every object's pose is given by the user."""
        return self.detector != "given"

    def goes_unguided(self, on_hardware: bool) -> bool:
        """Whether a step whose objects cannot be found is left to the policy."""
        return not on_hardware if self.if_not_found == "default" else self.if_not_found != "wait"

    def remembered_file(self) -> Path:
        return Path(self.remembered or state_folder() / "objects.safetensors").expanduser()

    def camera_names(self) -> tuple[str, ...]:
        if not (names := tuple(dict.fromkeys(listed(self.cameras)))):
            raise InputError("perception.cameras names no camera")
        return names
