"""An action space on one robot: everything that converts between a policy's numbers and ours."""

from typing import TYPE_CHECKING, Protocol

import numpy as np
from numpy.typing import ArrayLike

from ragu_core.arrays import Floats
from ragu_core.errors import InputError
from ragu_core.policies.actions.columns import Columns, JointMotion
from ragu_core.policies.actions.space import ActionSpace, Layout, Placement
from ragu_core.policies.interface import ActionMap, Guide, Hook, Observation
from ragu_core.robot import free_tool
from ragu_core.robot.description import Robot

if TYPE_CHECKING:
    from ragu_core.policies.actions.mounted_tool import MountedTool

_CLIP_ROUNDS = 3
_FROZEN_SCALE = 1e-6
"""A column whose deviation is smaller never changed in the training data."""


class Motion(Protocol):
    """Between a layout's numbers (H, W) and the joint vectors of the arm or of the free tool."""

    columns: Columns

    def decode(self, numbers: Floats, start: Floats) -> Floats: ...

    def encode(self, rows: Floats, start: Floats, like: Floats | None = None) -> Floats: ...

    def joint_scale(self, scale: Floats) -> Floats: ...


class ActionCodec:
    """Converts between a robot's joint vectors (D,) and a policy's state and actions.

    A space of tool poses needs no robot: `robot` is then the free-floating tool, in the policy's
    own frame. `rate_hz` overrides the space's rate.
    """

    def __init__(self, space: ActionSpace, robot: Robot | None = None, rate_hz: float = 0) -> None:
        rate = rate_hz or space.rate_hz
        if robot is None:
            if space.needs_arm:
                raise InputError(f"the action space {space.name} holds joints; name the robot")
            robot = free_tool.free_tool(rate, space.table_height_m, space.operator_yaw_deg)
        self.space, self.robot = space, robot
        self.period_s = 1 / rate if rate else robot.period_s
        """The time between the policy's rows."""
        self._mount: MountedTool | None = None
        step_share = space.tracking_gain * (self.period_s if space.action.mode == "velocity" else 1)
        try:
            self._state = self._motion(space.state)
            self._action = self._motion(space.action, step_share)
        except InputError as error:
            raise InputError(f"the action space {space.name}: {error}") from error
        self.state_columns, self.action_columns = self._state.columns, self._action.columns

    def state(self, observation: Observation) -> Floats:
        """The state vector for the policy.

        A state that the caller gave goes through untouched, except that an operator's correction
        is taken off it, as it has been off the joints.
        """
        given, columns = observation.state, self.state_columns
        if given is None:
            if len(columns.used) < columns.width:
                raise InputError(
                    f"the state of {self.space.name} has unused columns, which cannot be made from "
                    "the robot's joints; give the policy its own state vector"
                )
            return self.states(observation.joints[None])[0]
        if observation.correction is None or not observation.correction.any():
            return given
        rows, state = self._seen_by(self._state, observation.joints[None]), given.copy()
        moved = np.flatnonzero(columns.moves)
        state[moved] = self._state.encode(rows, rows[0], given[None])[0, moved]
        return state

    def states(self, rows: Floats) -> Floats:
        """A state vector for each joint vector (H, D)."""
        rows = self._seen_by(self._state, rows)
        return self._state.encode(rows, rows[0])

    def joints_of_state(self, state: ArrayLike, near: Floats | None = None) -> Floats:
        """(D,) from the policy's own state vector. `near` is the last joint vector: it gives what
        the state leaves out, and keeps angles from jumping by a turn."""
        numbers = np.asarray(state, float)
        if numbers.ndim != 1:
            raise InputError(f"the state has shape {numbers.shape}; expected one vector")
        return self.joints_of_states(numbers[None], near)[0]

    def joints_of_states(self, states: Floats, near: Floats | None = None) -> Floats:
        """(H, D) from state vectors that follow one another."""
        if not self.state_columns.fits(states.shape[1]):
            raise InputError(
                f"the state has {states.shape[1]} numbers, but that of {self.space.name} has "
                f"{self.state_columns.width}"
            )
        if not np.isfinite(states[:, self.state_columns.used]).all():
            raise InputError("the state holds a number that is not finite")
        return self._decoded(self._state, states, self.robot.home if near is None else near)

    def joints(self, actions: Floats, present: Floats, guide: Guide | None = None) -> Floats:
        """(H, D) joint vectors for the policy's un-normalised actions (H, W).

        A `guide` corrects them once, which is how a policy that does not denoise is guided.
        """
        self.check_shape(actions)
        if (guide or self.space.action.is_tool) and not np.isfinite(actions).all():
            raise InputError("the policy's actions hold a number that is not finite")
        if guide:
            even = ActionMap(actions, np.ones(actions.shape) / self.action_columns.factor)
            actions = even.joints(self.hook(guide, even, present)(np.zeros(actions.shape), 0.0))
        return self._decoded(self._action, self._clipped(actions), present)

    def check_shape(self, actions: Floats) -> None:
        width = self.action_columns.width
        if actions.ndim != 2 or actions.shape[1] != width or not len(actions):
            raise InputError(
                f"the policy's actions have shape {actions.shape}; {self.robot.name} needs rows "
                f"of {width} in the action space {self.space.name}"
            )

    def action(self, command: Floats, previous: Floats, start: Floats) -> Floats:
        """(W,) the policy's own kind of action for a commanded joint vector.

        Steps and speeds count from `previous`, the command before it; relative actions count from
        `start`, where the arm was when the chunk began. It is not clipped.
        """
        origin = previous if self.space.action.adds_up else start
        return self.actions(command[None], origin)[0]

    def actions(self, rows: Floats, start: Floats) -> Floats:
        """(H, W) for a whole chunk (H, D): the reverse of `joints`."""
        rows = self._seen_by(self._action, np.vstack([start, rows]))
        return self._action.encode(rows[1:], rows[0])

    def hook(self, guide: Guide, to_actions: ActionMap, present: Floats) -> Hook:
        """`guide`, for a model's own sampler. `to_actions` undoes the model's normalisation."""
        layout, columns = self.space.action, self.action_columns
        if layout.is_tool or layout.adds_up:
            hook = self._hook_through_rows(guide, to_actions, present)
        else:
            hook = self._hook_by_column(guide, to_actions, present)
        if not layout.clip and np.isinf(to_actions.limit):
            return hook
        ends = np.where(columns.moves, layout.clip or np.inf, np.inf) * [[[-1]], [[1]]]
        ends = np.sort((ends - to_actions.offset) / _divisor(to_actions.scale), axis=0)
        return _within_bounds(hook, *np.clip(ends, -to_actions.limit, to_actions.limit))

    def _hook_by_column(self, guide: Guide, to_actions: ActionMap, present: Floats) -> Hook:
        """Each joint is an affine function of one number, so only their order has to change."""
        columns = self.action_columns
        offset = self._action.decode(to_actions.offset, present)
        scale = np.ascontiguousarray(self._action.joint_scale(to_actions.scale))

        def hook(clean: Floats, progress: float) -> Floats:
            rows = offset + scale * clean.take(columns.column_of, axis=1)
            return guide.correct(rows, scale, progress).take(columns.quantity_of, axis=1)

        return hook

    def _hook_through_rows(self, guide: Guide, to_actions: ActionMap, present: Floats) -> Hook:
        """The guide is shown where each row leads, and its answer is written as actions again."""
        motion, start = self._action, self._seen_by(self._action, present[None])[0]
        scale = motion.joint_scale(to_actions.scale)
        if self.space.action.adds_up:
            scale = np.sqrt(np.cumsum(scale**2, axis=0))
        stand_in = self._mount.stand_in(present) if self._mount and self._is_tool(motion) else None
        is_free = self.action_columns.moves & (np.abs(to_actions.scale) > _FROZEN_SCALE)
        per_action = is_free / _divisor(to_actions.scale)

        def hook(clean: Floats, progress: float) -> Floats:
            actions = to_actions.joints(clean)
            if not np.isfinite(actions).all():
                return np.zeros(clean.shape)  # the finished chunk is refused
            rows = motion.decode(actions, start)
            step = scale * guide.correct(rows, scale, progress, stand_in)
            if not step.any():
                return np.zeros(clean.shape)
            before = motion.encode(rows, start, actions)
            return per_action * (motion.encode(rows + step, start, before) - before)

        return hook

    def _motion(self, layout: Layout, step_share: float = 1.0) -> Motion:
        columns = Columns(layout, self.robot, step_share)
        if not layout.is_tool:
            return JointMotion(columns)
        # These need SciPy and numba, which a client that sends only joints can do without.
        from ragu_core.policies.actions.mounted_tool import MountedTool
        from ragu_core.policies.actions.poses import PoseMotion

        if self.robot.name == free_tool.NAME:
            return PoseMotion(columns, Placement(), self.space.tool)
        if self.space.base == "unknown":
            raise InputError(
                f"its poses are in a world's frame; say where {self.robot.name}'s base stands in "
                f"it, in a file with `extends: {self.space.name}` and `base: {{xyz_m: [X, Y, Z]}}`"
            )
        self._mount = self._mount or MountedTool(self.robot)
        return PoseMotion(columns, self.space.base, self.space.tool)

    def _is_tool(self, motion: Motion) -> bool:
        return motion.columns.layout.is_tool

    def _seen_by(self, motion: Motion, rows: Floats) -> Floats:
        """The robot's joint vectors as those that `motion` works in."""
        return self._mount.to_tool(rows) if self._mount and self._is_tool(motion) else rows

    def _decoded(self, motion: Motion, numbers: Floats, present: Floats) -> Floats:
        rows = motion.decode(numbers, self._seen_by(motion, present[None])[0])
        return self._mount.to_arm(rows, present) if self._mount and self._is_tool(motion) else rows

    def _clipped(self, actions: Floats) -> Floats:
        clip = self.space.action.clip
        if not clip:
            return actions
        return np.where(self.action_columns.moves, np.clip(actions, -clip, clip), actions)


def codec_of(policy: object, robot: Robot) -> ActionCodec:
    """A policy's own codec. One that has none works in the robot's joint vector."""
    return getattr(policy, "codec", None) or ActionCodec(ActionSpace(), robot)


def _divisor(scale: Floats) -> Floats:
    return np.where(np.abs(scale) < 1e-9, 1e-9, scale)


def _within_bounds(hook: Hook, low: Floats, high: Floats) -> Hook:
    """What lies past a bound is not motion, so clip and guide in turn."""

    def bounded(clean: Floats, progress: float) -> Floats:
        corrected, touched = clean, np.zeros((len(clean), 1), bool)
        for _ in range(_CLIP_ROUNDS):
            corrected = np.clip(corrected, low, high)
            step = hook(corrected, progress)
            corrected, touched = corrected + step, touched | step.any(axis=1, keepdims=True)
        return touched * (corrected - clean)

    return bounded
