"""Where the robot may be: its tools in a box, its body over the table, and its arms apart."""

from itertools import combinations

import numpy as np
import pinocchio as pin

from ragu_core.arrays import Floats
from ragu_core.errors import InputError
from ragu_core.robot.description import Robot, joints_carrying
from ragu_core.robot.kinematics import Kinematics
from ragu_core.robot.shapes import collision_shapes
from ragu_core.settings import ControlSettings

# Targets are held this far inside the walls, so that sliding along one does not set off braking.
_CUSHION_M = 0.005
# A servo that has been sliding along a wall may have come to rest this far past it.
_TOLERANCE_M = 0.01
# Two arms' fingers must meet to hand something over.
_FINGERS_M = 0.07
_FURTHEST_STEP_M = 0.1
_LONGEST_LEVER_M = 2.0


def tool_box(robot: Robot, settings: ControlSettings) -> Floats:
    """(2, 3) the lowest and highest corners of the box that the tools stay in."""
    (lowest, highest), asked = robot.safety.workspace_m, settings.workspace()
    box = np.array([np.maximum(lowest, asked[0]), np.minimum(highest, asked[1])])
    if not (box[0] < box[1]).all():
        raise InputError(
            f"control.workspace_m shares no point with {robot.name}'s own box, from "
            f"{lowest.tolist()} to {highest.tolist()}; it is in metres, from the robot's base"
        )
    return box


class Workspace:
    """The guards on the robot's shape.

    `objection` says why the last motion was refused, and is None if it was allowed.
    """

    def __init__(self, robot: Robot, settings: ControlSettings) -> None:
        self._robot, self._kinematics = robot, Kinematics(robot)
        self._model, self._data = robot.model, robot.model.createData()
        self._q = pin.neutral(self._model)
        joints = [self._model.joints[self._model.getJointId(name)] for name in robot.joint_names]
        self._in_q = [joint.idx_q for joint in joints]
        self._box = tool_box(robot, settings)
        self._floor_m = robot.table_height_m - settings.table_margin_m
        self._place_spheres(settings.arm_distance_m)
        self.objection: str | None = None
        if breach := self.breach(robot.home):
            raise InputError(f"at {robot.name}'s home pose, {breach}")

    def breach(self, joints: Floats) -> str | None:
        """How an arm at `joints` is outside the box or under the table, if it is."""
        *in_box, over_table, _ = self.clearances(joints)
        for arm, room_m in zip(self._robot.arms, in_box, strict=True):
            if room_m < -_TOLERANCE_M:
                return (
                    f"{arm.tool_frame} is {-room_m:.2f} m outside the workspace "
                    "(control.workspace_m, and safety.workspace_m in the robot's file)"
                )
        if over_table < -_TOLERANCE_M:
            return (
                f"the arm is {-over_table:.2f} m under the table (table_height_m, which is "
                "measured from the robot's base)"
            )
        return None

    def nearest(self, target: Floats) -> Floats:
        """`target`, with each tool that is out of bounds slid back in, its turn unchanged."""
        for arm in range(len(self._robot.arms)):
            tool = self._kinematics.tool_position(target, arm)
            inside = np.clip(tool, self._box[0] + _CUSHION_M, self._box[1] - _CUSHION_M)
            if self._beside_table(inside) < 0:
                inside[2] = max(inside[2], self._floor_m + _CUSHION_M)
            for _ in range(5):
                if np.abs(inside - tool).max() < 1e-4:
                    break
                move = np.clip(inside - tool, -_FURTHEST_STEP_M, _FURTHEST_STEP_M)
                target = self._kinematics.step(target, np.array([*move, 0, 0, 0]), arm)
                tool = self._kinematics.tool_position(target, arm)
        return target

    def allows(self, present: Floats, path: Floats) -> bool:
        """Whether no row of `path` is out of bounds; or, if `present` is, any further out."""
        turned_rad = np.abs(np.diff(path, axis=0, prepend=path[:1])).sum(axis=1).cumsum()
        row, least, self.objection = 0, None, None
        while row < len(path):
            clearances = self.clearances(path[row])
            if clearances.min() < 0:
                least = np.minimum(self.clearances(present), 0) if least is None else least
                if (broken := clearances < least - 1e-12).any():
                    self.objection = self._rules[broken.argmax()]
                    return False
            # No point of the robot can use up that clearance any sooner.
            safe_rad = turned_rad[row] + clearances.min() / _LONGEST_LEVER_M
            row = max(row + 1, int(turned_rad.searchsorted(safe_rad)))
        return True

    def clearances(self, joints: Floats) -> Floats:
        """The room left under each rule, in metres."""
        self._q[self._in_q] = self._robot.to_positions(joints)
        pin.forwardKinematics(self._model, self._data, self._q)
        poses = np.array([pose.homogeneous for pose in self._data.oMi])
        points = np.einsum("nij,nj->ni", poses[self._carriers, :3], self._points)
        tools = points[: len(self._robot.arms)]
        in_box = np.minimum(tools - self._box[0], self._box[1] - tools).min(axis=1)
        heights = np.maximum(points[:, 2] - self._floor_m, self._beside_table(points))
        gaps = points[self._pairs[0]] - points[self._pairs[1]]
        apart = np.sqrt(np.einsum("ni,ni->n", gaps, gaps)) - self._least_m
        return np.array([*in_box, heights.min(), apart.min(initial=np.inf)])

    def _beside_table(self, points: Floats) -> Floats:
        """How far outside the table's edge each point is, seen from above."""
        lowest, highest = self._robot.safety.table_m
        return np.maximum(lowest - points[..., :2], points[..., :2] - highest).max(axis=-1)

    def _place_spheres(self, arm_distance_m: float) -> None:
        """The tools, then spheres along each moving collision capsule, in their joints' frames."""
        robot, model = self._robot, self._model
        tools = [model.frames[model.getFrameId(arm.tool_frame)] for arm in robot.arms]
        hands = [joints_carrying(model, arm.tool_frame)[-1] for arm in robot.arms]
        spheres = [
            (hand, t.placement.translation, 0.0) for hand, t in zip(hands, tools, strict=True)
        ]
        for shape in collision_shapes(robot):
            if shape.parentJoint and (radius := shape.geometry.radius):
                half = getattr(shape.geometry, "halfLength", 0.0)
                for along in np.linspace(-half, half, 1 + int(np.ceil(2 * half / radius))):
                    centre = shape.placement.act(np.array([0.0, 0.0, along]))
                    spheres.append((shape.parentJoint, centre, radius))
        self._carriers, centres, radii = (np.array(each) for each in zip(*spheres, strict=True))
        self._points = np.column_stack([centres, np.ones(len(centres))])

        chains = [set(joints_carrying(model, arm.tool_frame)) for arm in robot.arms]
        is_finger = np.zeros(len(spheres), bool)
        for hand, tool in zip(hands, tools, strict=True):
            near = np.linalg.norm(centres - tool.placement.translation, axis=1) < _FINGERS_M
            is_finger |= near & (self._carriers == hand)
        pairs = np.zeros((len(spheres), len(spheres)), bool)
        for one, other in combinations(chains, 2):
            own = [np.isin(self._carriers, list(a - b)) for a, b in ((one, other), (other, one))]
            pairs |= np.outer(*own)
        self._pairs = np.nonzero(pairs & ~np.outer(is_finger, is_finger))
        self._least_m = radii[self._pairs[0]] + radii[self._pairs[1]] + arm_distance_m
        self._rules = [f"{arm.tool_frame} would leave the workspace" for arm in robot.arms]
        self._rules += ["the arm would go through the table", "the arms would come too close"]
