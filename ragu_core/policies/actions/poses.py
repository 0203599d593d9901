"""Between the columns of a tool pose and the free-floating tool's joint vectors."""

import numpy as np
from scipy.spatial.transform import Rotation

from ragu_core.arrays import Floats
from ragu_core.policies.actions.columns import Columns
from ragu_core.policies.actions.space import AXIS_ANGLE, EULER, QUATERNION, ActionLayout, Placement
from ragu_core.robot import free_tool

_POINTING_DOWN = np.array([np.pi, 0.0, 0.0])
"""As Euler angles, of which a pose may give only some."""


class PoseMotion:
    """`start` is the free-floating tool's joint vector before the first row. Whatever a layout has
    no column for stays as it is there."""

    def __init__(self, columns: Columns, base: Placement, tool: Placement) -> None:
        self.columns, layout = columns, columns.layout
        self._form = layout.rotation
        self._is_absolute = not isinstance(layout, ActionLayout) or layout.mode == "absolute"
        self._adds_up = isinstance(layout, ActionLayout) and layout.adds_up
        self._in_tool_axes = isinstance(layout, ActionLayout) and layout.axes == "tool"
        self._world_from_base, self._point_from_tool = _matrix(base), _matrix(tool)
        self._base_from_world = np.linalg.inv(self._world_from_base)
        self._tool_from_point = np.linalg.inv(self._point_from_tool)

    def decode(self, numbers: Floats, start: Floats) -> Floats:
        """(H, 7) from (H, W)."""
        first = self._points(start[None])[0]
        absent = np.zeros(len(self.columns.quantities))
        absent[-1] = start[-1]
        if self._is_absolute:
            absent[:3] = first[:3, 3]
            absent[3:-1] = _POINTING_DOWN if self._form == EULER else 0.0
        given = self.columns.read(numbers, absent)
        poses: Floats = np.tile(np.eye(4), (len(given), 1, 1))
        poses[:, :3, 3] = given[:, :3]
        if self._form:
            poses[:, :3, :3] = _rotations(self._form, given[:, 3:-1])
        elif self._is_absolute:
            poses[:, :3, :3] = first[:3, :3]
        if self._adds_up:
            poses = self._added_up(first, poses)
        elif not self._is_absolute:
            poses = self._moved(first, poses)
        tools = self._base_from_world @ poses @ self._point_from_tool
        return free_tool.joints_at(tools, given[:, -1], start)

    def encode(self, rows: Floats, start: Floats, like: Floats | None = None) -> Floats:
        """(H, W) from (H, 7). Each rotation is written in the way nearest to `like` (H, W)."""
        poses = self._points(np.vstack([start, rows]))
        before, poses = poses[:-1] if self._adds_up else poses[:1], poses[1:]
        positions, turns = poses[:, :3, 3], poses[:, :3, :3]
        if not self._is_absolute:
            positions, back = positions - before[:, :3, 3], before[:, :3, :3].transpose(0, 2, 1)
            if self._in_tool_axes:
                positions, turns = (back @ positions[..., None])[..., 0], back @ turns
            else:
                turns = turns @ back
        quantities = np.zeros((len(rows), len(self.columns.quantities)))
        quantities[:, :3], quantities[:, -1] = positions, rows[:, -1]
        if self._form:
            quantities[:, 3:-1] = _written(self._form, turns, self._near(like))
        return self.columns.write(quantities)

    def joint_scale(self, scale: Floats) -> Floats:
        """(H, 7) about how far each joint moves in a row, for a change of `scale` (H, W)."""
        columns = self.columns
        sizes = np.abs(columns.factor * scale)[:, columns.column_of] * columns.is_given
        joint_scale = np.zeros((len(scale), 7))
        joint_scale[:, :3] = sizes[:, :3].mean(axis=1, keepdims=True)
        if self._form:
            radians = 2 if self._form == QUATERNION else 1
            joint_scale[:, 3:6] = radians * sizes[:, 3:-1].mean(axis=1, keepdims=True)
        return joint_scale

    def _points(self, rows: Floats) -> Floats:
        """(H, 4, 4) the poses that the policy knows, in its own frame."""
        return self._world_from_base @ free_tool.poses_of(rows) @ self._tool_from_point

    def _added_up(self, first: Floats, steps: Floats) -> Floats:
        """(H, 4, 4) where each step leads. Each round joins runs of steps of twice the length,
        so a chunk takes a few array operations and not one for each row."""
        poses, span = np.concatenate([first[None], steps]), 1
        while span < len(poses):
            poses[span:] = self._moved(poses[:-span], poses[span:])
            span *= 2
        return poses[1:]

    def _moved(self, pose: Floats, moves: Floats) -> Floats:
        if self._in_tool_axes:
            return pose @ moves
        moved = moves.copy()
        moved[..., :3, :3] = moves[..., :3, :3] @ pose[..., :3, :3]
        moved[..., :3, 3] += pose[..., :3, 3]
        return moved

    def _near(self, like: Floats | None) -> Floats | None:
        columns = self.columns
        if like is not None:
            return columns.read(like, np.zeros(len(columns.quantities)))[:, 3:-1]
        if not columns.layout.near:
            return None
        return columns.factor[columns.column_of[3:-1]] * np.array([columns.layout.near])


def _matrix(placement: Placement) -> Floats:
    matrix = np.eye(4)
    matrix[:3, :3] = Rotation.from_euler("xyz", placement.rpy_deg, degrees=True).as_matrix()
    matrix[:3, 3] = placement.xyz_m
    return matrix


def _rotations(form: tuple[str, ...], numbers: Floats) -> Floats:
    """(H, 3, 3)."""
    if form == AXIS_ANGLE:
        return Rotation.from_rotvec(numbers).as_matrix()
    if form == EULER:
        return Rotation.from_euler("xyz", numbers).as_matrix()
    is_blank = np.linalg.norm(numbers, axis=1, keepdims=True) < 1e-9
    return Rotation.from_quat(np.where(is_blank, [0, 0, 0, 1], numbers)).as_matrix()


def _written(form: tuple[str, ...], rotations: Floats, near: Floats | None) -> Floats:
    """(H, 3 or 4) for (H, 3, 3). With no `near`, no angle is over half a turn."""
    if form == EULER:
        return _euler_angles(rotations, near)
    if form == QUATERNION:
        quaternions = Rotation.from_matrix(rotations).as_quat()
        agreement = quaternions[:, 3] if near is None else (quaternions * near).sum(axis=1)
        return np.where(agreement[:, None] < 0, -quaternions, quaternions)
    vectors = Rotation.from_matrix(rotations).as_rotvec()
    if near is None:
        return vectors
    angles = np.linalg.norm(vectors, axis=1, keepdims=True)
    axes = vectors / np.maximum(angles, 1e-12)
    turns = np.round(((axes * near).sum(axis=1, keepdims=True) - angles) / (2 * np.pi))
    return vectors + 2 * np.pi * turns * axes


def _euler_angles(rotations: Floats, near: Floats | None) -> Floats:
    # SciPy warns at a pitch of 90 degrees. Finding the roll after the yaw holds there too.
    first, second, third = rotations.transpose(1, 2, 0)
    yaw = np.arctan2(second[0], first[0])
    pitch = np.arctan2(-third[0], np.hypot(first[0], second[0]))
    unturned = np.cos(yaw) * second - np.sin(yaw) * first
    angles = np.column_stack([np.arctan2(-unturned[2], unturned[1]), pitch, yaw])
    if near is None:
        return angles
    both = np.array([angles, np.pi + angles * [1, -1, 1]])
    both += 2 * np.pi * np.round((near - both) / (2 * np.pi))
    return both[np.abs(both - near).sum(axis=2).argmin(axis=0), np.arange(len(angles))]
