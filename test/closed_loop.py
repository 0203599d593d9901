"""The planner, corrector and control with hardware's defaults, round an arm that follows its
commands exactly and a policy of the test's own."""

import numpy as np

from orpa_core.correction.loading import load_corrector
from orpa_core.correction.urgent import is_for_control, obey
from orpa_core.language import understand
from ragu_core.control.supervisor import Supervisor
from ragu_core.planner import Planner
from ragu_core.policies.interface import Observation
from ragu_core.robot.description import load_robot
from ragu_core.robot.kinematics import Kinematics
from ragu_sim.configuration import configure


class Loop:
    """`policy` maps the joints that it is shown to one row, or to rows; None sends no chunk.
    The fingers stop at `width`, as if round an object."""

    def __init__(self, policy, joints=None, width=0.0, inference_s=0.0, **changes):
        self.settings = configure({"hardware": True, "guidance.enabled": False, **changes})
        self.robot = robot = load_robot(self.settings.robot)
        self.policy, self.width, self.inference_ns = policy, width, round(1e9 * inference_s)
        self.joints = np.array(robot.home if joints is None else joints)
        self.now_ns, self.commands, self.trace, self.holds = 10**9, [], [self.joints], []
        self._planner = Planner(robot, self.settings, self)
        self._corrector = load_corrector(self.settings.feedback, robot, self.settings.control)
        self._supervisor = Supervisor(robot, self.settings)
        self._playing = self._computing = None

    def start(self, seed): ...

    def sample(self, seen, routes, corrected):
        rows = self.policy(seen.joints)
        return np.tile(rows, (round(1.6 / self.robot.period_s), 1)) if rows.ndim == 1 else rows

    @property
    def episode(self):
        return self._supervisor.episode

    def call(self, verb, text=""):
        self._supervisor.controller.set_joints(self.now_ns, self.joints)
        self._supervisor.apply(verb, self.now_ns, text)
        if verb == "stop":
            self._corrector.stop(self.now_ns)
            self._issue()
        return self

    def say(self, text):
        heard, episode = understand(text), self.episode
        done = self._corrector.hear(heard, self.now_ns)
        if is_for_control(heard, episode):
            done = obey(heard, episode, self.robot, self.call)
        self._issue()
        return done

    def run(self, seconds):
        for _ in range(round(seconds / self.robot.period_s)):
            self.deliver()
            command = self._supervisor.tick(self.now_ns)
            if command is not None:
                self.commands.append(command)
                is_gripper = self.robot.is_gripper
                self.joints = np.where(is_gripper, np.maximum(command, self.width), command)
            self.trace.append(self.joints)
            self.holds.append(self._supervisor.controller.holding)
            self.now_ns += self.robot.period_ns
        return self

    def deliver(self):
        self._supervisor.controller.set_joints(self.now_ns, self.joints)
        for _ in range(2):
            chunk, episode = self._computing, self.episode
            if chunk and self.now_ns >= chunk.observed_ns + self.inference_ns:
                self._corrector.set_chunk(chunk, self.now_ns)
                self._computing = None
                self._issue()
            is_idle = self.policy and episode.running and not self._computing
            if is_idle and self._planner.due(self.now_ns, episode.since_ns):
                seen = Observation(self.now_ns, self.joints, {}, "")
                self._computing = self._planner.plan(seen, self._playing)

    def _issue(self):
        if playing := self._corrector.corrected():
            self._playing = playing
            self._supervisor.controller.set_chunk(playing, self.now_ns)

    def tools(self, arm=0):
        kinematics = Kinematics(self.robot)
        return np.array([kinematics.base_from_tool(joints, arm) for joints in self.trace])

    def furthest_m(self, arm=0):
        positions = self.tools(arm)[:, :3, 3]
        return np.linalg.norm(positions - positions[0], axis=1).max()

    def fastest_m_s(self, arm=0):
        steps = np.diff(self.tools(arm)[:, :3, 3], axis=0)
        return np.linalg.norm(steps, axis=1).max() / self.robot.period_s
