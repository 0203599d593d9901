"""What perception hands to retrieval, and retrieval to guidance."""

from dataclasses import dataclass

from ragu_core.arrays import Floats


@dataclass(frozen=True)
class Routes:
    paths: Floats
    """(K, phases, P, 3) fingertip positions in the base frame. Each phase ends at a waypoint."""
    grasp_heading_rad: float | None = None
    """The direction about the vertical, either way round, in which the fingers should close.
    None for an object that is as wide one way as another."""
