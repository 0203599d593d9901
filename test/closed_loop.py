"""The units with hardware's defaults, round an arm that follows its commands exactly and a policy
of the test's own."""

import numpy as np

from ragu_core.control.supervisor import Verb
from ragu_core.errors import RaguError
from ragu_core.robot.description import load_robot
from ragu_core.robot.kinematics import Kinematics
from ragu_runtime import sources
from ragu_runtime.events import Reading, Request, Tick
from ragu_runtime.graph import Graph, build_units
from ragu_sim.configuration import configure


class Loop:
    """`policy` maps the joints that it is shown to one row, or to rows; None sends no chunk.
    The fingers stop at `width`, as if round an object."""

    cameras, needs_objects, history, chosen, progress = (), False, 0, None, None

    def __init__(self, policy, joints=None, width=0.0, inference_s=0.0, **changes):
        self.settings = configure({"hardware": True, "guidance.enabled": False, **changes})
        self.robot = robot = load_robot(self.settings.robot)
        self.policy, self.width = policy, width
        self.joints = np.array(robot.home if joints is None else joints)
        self.now_ns, self.commands, self.trace, self.holds = 10**9, [], [self.joints], []
        self.graph = Graph(build_units(robot, self.settings, self), {"policy": inference_s})

    def start(self, seed): ...

    def sample(self, seen, routes, corrected):
        if not self.policy:
            raise RaguError("the policy has no answer")
        rows = self.policy(seen.joints)
        return np.tile(rows, (round(1.6 / self.robot.period_s), 1)) if rows.ndim == 1 else rows

    @property
    def episode(self):
        return self.graph.control.episode

    def call(self, verb):
        self._sense()
        self.graph.request(Request(Verb(verb)), self.now_ns)
        return self

    def say(self, text):
        self._sense()
        return self.graph.say(text, self.now_ns)

    def plan(self):
        """A chunk reaches control, which has yet to tick."""
        self._sense()
        self.graph.send(self.graph.units["policy"].handle(Tick(), self.now_ns), self.now_ns)
        return self

    def run(self, seconds):
        for _ in range(round(seconds / self.robot.period_s)):
            self._sense()
            command = self.graph.tick(self.now_ns)
            if command is not None:
                self.commands.append(command)
                is_gripper = self.robot.is_gripper
                self.joints = np.where(is_gripper, np.maximum(command, self.width), command)
            self.trace.append(self.joints)
            self.holds.append(self.graph.control.controller.holding)
            self.now_ns += self.robot.period_ns
        return self

    def _sense(self):
        self.graph.send([Reading.of(sources.JOINTS, self.now_ns, self.joints)], self.now_ns)

    def tools(self, arm=0):
        kinematics = Kinematics(self.robot)
        return np.array([kinematics.base_from_tool(joints, arm) for joints in self.trace])

    def furthest_m(self, arm=0):
        positions = self.tools(arm)[:, :3, 3]
        return np.linalg.norm(positions - positions[0], axis=1).max()

    def fastest_m_s(self, arm=0):
        steps = np.diff(self.tools(arm)[:, :3, 3], axis=0)
        return np.linalg.norm(steps, axis=1).max() / self.robot.period_s
