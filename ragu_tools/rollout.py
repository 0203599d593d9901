"""One episode with no ROS: the nodes' own planner, corrector and controller on a simulated clock."""

from dataclasses import dataclass

from orpa_core.corrector import Corrector
from ragu_core.arrays import Floats
from ragu_core.control.chunk import Chunk
from ragu_core.control.controller import Controller
from ragu_core.planner import Planner
from ragu_core.policies.loading import load_policy
from ragu_core.retrieval.routes import Routes
from ragu_core.robot.description import load_robot
from ragu_core.settings import Settings
from ragu_sim.tasks.task import Score, Task


@dataclass(frozen=True)
class Outcome:
    success: bool = False
    held: bool = False
    duration_s: float = 0.0
    fault: str | None = None
    """Why the arm never moved."""


class Rollout:
    """`delay_s` passes between an observation and the arrival of its chunk, as inference takes."""

    def __init__(self, task: Task, settings: Settings, delay_s: float) -> None:
        self._task, self.settings, self._delay_ns = task, settings, round(delay_s * 1e9)
        self._robot = load_robot(settings.robot)
        self._policy = load_policy(settings.policy, self._robot)
        self.planner = Planner(self._robot, self._policy, settings)
        self.corrector = Corrector(self._robot, settings.feedback)

    def start(self, seed: int, candidates: Routes | None) -> None:
        self._task.reset(seed, self.settings.sim.shift)
        self.planner.start(seed)
        if candidates is not None:
            self.planner.set_candidates(candidates)
        self.corrector.start()
        self._controller = Controller(self._robot, self.settings.control)
        self._controller.run(0)
        self.now_ns = 0
        self.playing: Chunk | None = None
        self._computing: Chunk | None = None

    def tick(self) -> Floats | None:
        """Advance one control period. Returns the command that was sent."""
        world, now_ns = self._task.world, self.now_ns
        self._controller.set_joints(now_ns, world.joints)
        self._deliver()
        if not self._computing and self.planner.due(now_ns):
            seen = self._task.observe(now_ns, self._policy.cameras, self.settings.task)
            self._computing = self.planner.plan(seen, self.playing)
            self._deliver()
        command = self._controller.tick(now_ns)
        if command is not None:
            self._task.command(command)
        world.advance(self._robot.period_ns)
        self.now_ns += self._robot.period_ns
        return command

    def run(self, seed: int, candidates: Routes | None) -> Outcome:
        self.start(seed, candidates)
        score = Score(self._task)
        while not score.over(self.now_ns * 1e-9):
            self.tick()
        return Outcome(score.success, score.held, score.elapsed_s)

    def _deliver(self) -> None:
        if self._computing and self.now_ns >= self._computing.observed_ns + self._delay_ns:
            self.corrector.set_chunk(self._computing)
            self._computing = None
            self._issue()

    def _issue(self) -> None:
        self.playing = self.corrector.corrected()
        if self.playing:
            self._controller.set_chunk(self.playing, self.now_ns)
