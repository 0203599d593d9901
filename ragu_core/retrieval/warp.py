"""Bending demonstrations so that they pass through this scene's waypoints."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ragu_core.arrays import Floats

# A demo that hardly moves sideways says nothing about direction; stretching it would only
# magnify its wobble.
_MAX_STRETCH = 2.0
_CLIMB_SLOPE = 1.5
_LATE = 8


def warp(
    paths: Floats, start_m: Floats, waypoints_m: Floats, clearance_m: float, lifts: bool = True
) -> Floats:
    """(N, phases, P, 3) paths, made to run from `start_m` (3,) through `waypoints_m` (phases, 3).

    Each phase is turned and scaled about the vertical until its ends line up with ours, and what
    is left of the offset is blended in along its length. Away from its ends it then keeps
    `clearance_m` above each waypoint, because the demo's room had other things in the way.
    Unless the task `lifts`, later phases stay in contact, and so run level.
    """
    starts = np.vstack([start_m, waypoints_m[:-1]])
    shape = paths - paths[:, :, :1]
    flat = shape[..., 0] + 1j * shape[..., 1]
    wanted = (waypoints_m - starts) @ np.array([1, 1j, 0])
    stretch = np.minimum(np.abs(wanted) / np.maximum(np.abs(flat[..., -1]), 1e-9), _MAX_STRETCH)
    flat = flat * (stretch * np.exp(1j * (np.angle(wanted) - np.angle(flat[..., -1]))))[..., None]
    warped = starts[:, None] + np.stack([flat.real, flat.imag, shape[..., 2]], axis=-1)
    along = np.linspace(0, 1, paths.shape[2])[:, None]
    left = waypoints_m[:, None] - warped[:, :, -1:]
    shares = np.tile(along, (*paths.shape[:2], 1, 3))
    # A carry that ended higher than ours comes down late, and so keeps the height of its arch.
    shares[:, 1:, :, 2] **= np.where(left[:, 1:, :, 2] < 0, _LATE, 1)
    warped += shares * left

    def above(ends: Floats) -> Floats:
        distance = np.linalg.norm(warped[..., :2] - ends[:, None, :2], axis=-1)
        return ends[:, None, 2] + _CLIMB_SLOPE * distance

    level = waypoints_m[:, 2].copy()
    level[1:] = np.maximum(level[1:], level[:-1])
    floor = np.minimum(np.minimum(above(starts), above(waypoints_m)), level[:, None] + clearance_m)
    warped[..., 2] = np.maximum(warped[..., 2], floor)
    if not lifts:
        warped[:, 1:, :, 2] = starts[1:, 2:] + along.T * (waypoints_m - starts)[1:, 2:]
    return warped


def smoothed(paths: Floats, share: float) -> Floats:
    """Paths (..., P, 3) with their wobbles and corners rounded over that share of their length.
    The ends stay where they are."""
    if not share:
        return paths
    count = paths.shape[-2]
    # Smoothing is linear, so one matrix does for every path.
    mirrored = np.pad(np.eye(count), ((count - 1,) * 2, (0, 0)), "reflect", reflect_type="odd")
    return gaussian_filter1d(mirrored, share * count, axis=0)[count - 1 : 2 * count - 1] @ paths
