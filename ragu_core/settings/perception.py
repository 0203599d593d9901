"""Finding the objects."""

from ragu_core.errors import InputError
from ragu_core.schema import Record
from ragu_core.settings.declaring import listed, setting


class PerceptionSettings(Record):
    cameras: str = setting("external", "The cameras that look for the objects, as `a,b,...`.")
    detector: str = setting(
        "google/owlvit-base-patch32",
        "Hub name or folder of an OWL-ViT, OWLv2, Grounding DINO or DETR; or `simulated`.",
    )
    short_edge_px: int = setting(
        800, "The image's short edge, as DETR or Grounding DINO sees it.", 64, 1600
    )
    min_score: float = setting(0.1, "An object that scores lower counts as not found.", 0, 1)
    max_disagreement_m: float = setting(0.05, "A view further from the rest is dropped.", 0.005, 1)
    follow_objects: bool = setting(True, "Warp again when an object has moved.")
    release_clearance_m: float = setting(0.035, "Release this far above the destination.", 0, 0.3)
    path_clearance_m: float = setting(0.06, "Paths travel this far above waypoints.", 0, 0.5)
    path_smoothing: float = setting(
        0.06, "Round paths off over this share of their length.", 0, 0.2
    )
    pull_m: float = setting(0.14, "How far to pull a drawer open.", 0.02, 0.6)
    check_reach: bool = setting(True, "Mark paths that the arm cannot reach, for pruning to drop.")
    check_obstacles: bool = setting(True, "The same for paths through what the depth shows.")
    obstacle_margin_m: float = setting(0.04, "The room that a path should leave above it.", 0, 0.3)
    added_error_m: float = setting(
        0.0, "For experiments: noise on each waypoint, as a deviation on each axis.", 0, 0.1
    )

    def camera_names(self) -> tuple[str, ...]:
        if not (names := tuple(dict.fromkeys(listed(self.cameras)))):
            raise InputError("perception.cameras names no camera")
        return names
