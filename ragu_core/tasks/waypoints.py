"""What perception hands to retrieval: where one step's work is."""

from dataclasses import dataclass, field

import numpy as np

from ragu_core.arrays import Floats
from ragu_core.errors import InputError
from ragu_core.retrieval.routes import USUAL_SIGMA_M


@dataclass(frozen=True, eq=False)
class Waypoints:
    """A skill fills in the geometry, and perception the rest. In metres, in the base frame."""

    points_m: Floats
    """(N, 3) first where the tool takes hold or starts to push, and last where it ends. With two,
    the demos say how to get from one to the other. With more, the tool goes through them all."""
    sigmas_m: tuple[float, float] = (USUAL_SIGMA_M, USUAL_SIGMA_M)
    """How far each end is likely to be out."""
    grasp_heading_rad: float | None = None
    end_heading_rad: float | None = None
    """The direction in which the fingers should close at each end, if it matters."""
    load_radius_m: float = 0.0
    """How far what is carried sticks out from the fingers."""
    traits: tuple[str, ...] = ()
    """What the skill wants to be told again when it makes its stages."""

    skill: str = "pick-and-place"
    instruction: str = ""
    step: int = 0
    steps: int = 1
    attempt: int = 0
    arm: int = 0
    searching: bool = False
    """These seven pass on to `Routes`, which describes them."""
    start_m: Floats = field(default_factory=lambda: np.zeros(3))
    """(3,) where the tool is."""
    joints: Floats | None = None
    """(D,) the robot's joints. With none, reach is not checked."""
    heights_m: Floats | None = None
    """The map of `Obstacles`. With none, obstacles are not checked."""

    def __post_init__(self) -> None:
        shape = self.points_m.shape
        if len(shape) != 2 or shape[0] < 2 or shape[1] != 3:
            raise InputError(f"the waypoints have shape {shape}; expected (N, 3) with N >= 2")
        if not (np.isfinite(self.points_m).all() and np.isfinite(self.start_m).all()):
            raise InputError("the waypoints must be finite")
