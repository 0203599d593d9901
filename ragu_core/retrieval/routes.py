"""What retrieval hands to guidance."""

import math
from dataclasses import dataclass

import numpy as np

from ragu_core.arrays import Floats
from ragu_core.errors import InputError

USUAL_SIGMA_M = 0.01
"""The error of a waypoint from one depth camera a metre away."""
BLOCKED_M = 0.15
"""A path with this fault, or more, cannot be followed."""
_MAX_POINTS = 1_000_000
_FAR_M = 100.0


@dataclass(frozen=True, eq=False)
class Routes:
    """The paths for one step of a task, and all else that its skill needs to make stages."""

    paths: Floats
    """(K, 2, P, 3) fingertip positions in the base frame. Each phase ends at a waypoint."""
    grasp_heading_rad: float | None = None
    """The direction about the vertical, either way round, in which the fingers should close.
    None for an object that is as wide one way as another."""
    sigmas_m: tuple[float, float] = (USUAL_SIGMA_M, USUAL_SIGMA_M)
    """How far each waypoint is likely to be out."""
    reference: int | None = None
    """The path that pruning measures from, if the pool's maker chose one."""
    searching: bool = False
    """The object is lost, so the reach leads to where the cameras could see it, not to a grasp."""
    category: str = "pick-and-place"
    """The skill's name."""
    arm: int = 0
    """The arm that is to follow them."""
    faults_m: Floats | None = None
    """(K,) how far each path is inside obstacles or out of reach, averaged over its points."""
    end_heading_rad: float | None = None
    """The heading at the second waypoint, if that matters."""
    traits: tuple[str, ...] = ()
    """What the skill noted of the scene, such as "rim". Only the skill reads them."""
    step: int = 0
    steps: int = 1
    """Which step of the task this is, from 0, and how many there are."""
    attempt: int = 0
    """How often this step has been tried before."""
    instruction: str = ""
    """The step's own words, for the policy. Empty: the task's."""
    clear_height_m: float = -_FAR_M
    """How high the tool has to be to go straight from the end back to the start."""

    def __post_init__(self) -> None:
        shape = self.paths.shape
        if len(shape) != 4 or shape[1::2] != (2, 3) or shape[0] < 1 or shape[2] < 2:
            raise InputError(f"a set of paths has shape {shape}; expected (K, 2, P, 3)")
        if self.paths.size > 3 * _MAX_POINTS or not np.isfinite(self.paths).all():
            raise InputError(f"a set of paths must be finite, with {_MAX_POINTS} points at most")
        sigmas_fit = len(self.sigmas_m) == 2 and all(0 < sigma < 1 for sigma in self.sigmas_m)
        headings_rad = (self.grasp_heading_rad or 0, self.end_heading_rad or 0)
        if not (sigmas_fit and all(map(math.isfinite, headings_rad))):
            raise InputError("a set of paths has an impossible heading or uncertainty")
        if not 0 <= (self.reference or 0) < shape[0]:
            raise InputError(f"a set of {shape[0]} paths has no path {self.reference}")
        faults = np.zeros(shape[0]) if self.faults_m is None else self.faults_m
        if np.shape(faults) != shape[:1] or not np.isfinite(faults).all() or self.arm < 0:
            raise InputError("a set of paths needs a finite fault for each, and an arm")
        if not abs(self.clear_height_m) <= _FAR_M:
            raise InputError("a set of paths has an impossible clear height")
        if not 0 <= self.step < self.steps:
            raise InputError(f"a task of {self.steps} steps has no step {self.step}")
