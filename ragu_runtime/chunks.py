"""The runtime for a loop that plays whole chunks itself, as a client of `ragu serve` does."""

import copy
from collections.abc import Mapping
from typing import Any

import numpy as np

from ragu_core.arrays import Floats
from ragu_core.errors import InputError
from ragu_core.policies.interface import Policy
from ragu_core.robot.description import Robot
from ragu_core.settings import Settings
from ragu_runtime.events import Command, NominalChunk, Reading, Tick
from ragu_runtime.runtime import Runtime
from ragu_runtime.units.control import ControlUnit

_ROWS_BEFORE_ANY_CHUNK = 16


class ChunkRuntime(Runtime):
    """Plans at every call, and gives what control would then command for the whole chunk.

    Speed and workspace limits are the caller's, since only it knows what the arm was last sent.
    """

    def __init__(self, policy: Policy, robot: Robot, settings: Settings) -> None:
        super().__init__(policy, robot, settings.updated({"control.limits": False}))
        self._rows = _ROWS_BEFORE_ANY_CHUNK

    def chunk(
        self, observation: Mapping[str, Any], played: int | None = None, feedback: str = ""
    ) -> Floats:
        """(H, W) in the policy's own action space. `played` is how many rows of the last chunk
        were, if not all. The observation's `history` has earlier ones, a row apart."""
        played, period_ns = self._rows if played is None else played, self.robot.period_ns
        if not self._start:
            if not 0 <= played <= self._rows:
                raise InputError(f"played is {played}, but the last chunk had {self._rows} rows")
            for _ in range(played - 1):  # its first row has been ticked already
                self._graph.send(self._tick_alone(self._graph.control, self._now_ns), self._now_ns)
                self._now_ns += period_ns
        history = observation.get("history", ())
        for back, earlier in zip(range(len(history), 0, -1), history, strict=True):
            self._sense(earlier, self._now_ns - back * period_ns)
        first = self._tick(observation, feedback)
        actions = [self._action(self._graph.control, first)]
        ahead = copy.deepcopy(self._graph.control, {id(self.robot): self.robot})
        for row in range(self._rows - 1):
            said = self._tick_alone(ahead, self._now_ns + row * period_ns)
            command = next((each.joints for each in said if isinstance(each, Command)), None)
            actions.append(self._action(ahead, command))
        return np.array(actions)

    def _planning_settings(self) -> Settings:
        """A chunk is always due. And a long gap between two does not mean a slow policy, whose
        chunks would have to be stretched."""
        settings = self.settings
        policy = settings.policy.model_copy(update={"replan_s": 0.0})
        control = settings.control.model_copy(update={"chunk_timeout_s": 0.0})
        return settings.model_copy(update={"policy": policy, "control": control})

    def _tick_alone(self, control: ControlUnit, now_ns: int) -> list[object]:
        """One period between two calls. The sensors are taken to be working."""
        for source in control.sources:
            control.handle(Reading.of(source, now_ns, self._joints), now_ns)
        return control.handle(Tick(), now_ns)

    def _action(self, control: ControlUnit, command: Floats | None) -> Floats:
        """The arm is held where it was measured. The caller may never have played the rows that
        lead to control's last command."""
        controller, joints = control.controller, self._joints
        if not controller.holding or controller.last_command is None or joints is None:
            return super()._action(control, command)
        held = np.where(self.robot.is_gripper, controller.last_command, joints)
        return self._codec.action(held, held, joints)

    def _note(self, event: object) -> None:
        super()._note(event)
        if isinstance(event, NominalChunk):
            self._rows = len(event.chunk.nominal) - 1
