"""One episode with no ROS: the nodes' planner, corrector and controller on a simulated clock."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from orpa_core.feedback import Feedback
from orpa_core.language import understand
from orpa_core.loading import load_corrector
from ragu_core.arrays import Floats
from ragu_core.control.chunk import Chunk
from ragu_core.control.controller import Controller
from ragu_core.errors import InputError
from ragu_core.perception.scene import NotFoundError
from ragu_core.planner import Planner
from ragu_core.policies.interface import Observation
from ragu_core.retrieval.routes import Routes
from ragu_core.robot.description import load_robot
from ragu_core.settings import Settings
from ragu_sim.operator import Operator, Transcript
from ragu_sim.tasks.task import Score, Task

if TYPE_CHECKING:
    from ragu_tools.simulated_perception import SimulatedPerception


@dataclass(frozen=True)
class Outcome:
    success: bool = False
    held: bool = False
    duration_s: float = 0.0
    transcript: Transcript = ()
    fault: str | None = None
    """Why the arm never moved."""


class Rollout:
    """`delay_s` passes between an observation and the arrival of its chunk, as inference takes."""

    def __init__(self, task: Task, settings: Settings, delay_s: float) -> None:
        self._task, self.settings, self._delay_ns = task, settings, round(delay_s * 1e9)
        self._robot = load_robot(settings.robot)
        self._planner = Planner(self._robot, settings)
        self._corrector = load_corrector(settings.feedback, self._robot)

    def start(self, seed: int, candidates: Routes | None = None) -> None:
        self._task.reset(seed, self.settings.sim.shift)
        self._planner.start(seed)
        if candidates:
            self._planner.set_candidates(candidates)
        self._corrector.start()
        self._controller = Controller(self._robot, self.settings.control)
        self._controller.run(0)
        self.now_ns = 0
        self.playing: Chunk | None = None
        self._computing: Chunk | None = None

    def say(self, text: str) -> Feedback:
        applied = self._corrector.hear(
            understand(text), self.now_ns, self._seen(self._corrector.cameras)
        )
        self._issue()
        return applied

    def tick(self) -> Floats | None:
        """Advance one control period. Returns the command that was sent."""
        world, now_ns = self._task.world, self.now_ns
        self._controller.set_joints(now_ns, world.joints)
        self._deliver()
        if not self._computing and self._planner.due(now_ns):
            self._computing = self._planner.plan(
                self._seen(self._planner.sampler.cameras), self.playing
            )
            self._deliver()
        if self._corrector.wants_review(now_ns):
            self._corrector.review(now_ns, self._seen(self._corrector.cameras))
            self._issue()
        command = self._controller.tick(now_ns)
        if command is not None:
            self._task.command(command)
        self._task.advance(self._robot.period_ns)
        self.now_ns += self._robot.period_ns
        return command

    def run(
        self,
        seed: int,
        perception: "SimulatedPerception | None" = None,
        operator: Operator | None = None,
    ) -> Outcome:
        self.start(seed)
        try:
            if perception:
                episode = seed, self.settings.sim.shift
                self._planner.set_candidates(perception.start(episode, self.settings.task))
        except NotFoundError as error:
            return Outcome(fault=str(error))
        score = Score(self._task)
        while not score.over(self.now_ns * 1e-9):
            if perception and (candidates := perception.poll(self.now_ns)):
                self._planner.set_candidates(candidates)
            if operator and self.playing:
                nominal = self._task.world.joints - self.playing.residual_at(self.now_ns)
                if words := operator.speak(self.now_ns, nominal):
                    self.say(words)
            self.tick()
        return Outcome(
            score.success, score.held, score.elapsed_s, operator.transcript if operator else ()
        )

    def _seen(self, cameras: tuple[str, ...]) -> Observation:
        return self._task.observe(self.now_ns, cameras, self.settings.task)

    def _deliver(self) -> None:
        if self._computing and self.now_ns >= self._computing.observed_ns + self._delay_ns:
            self._corrector.set_chunk(self._computing)
            self._computing = None
            self._issue()

    def _issue(self) -> None:
        self.playing = self._corrector.corrected()
        try:
            if self.playing:
                self._controller.set_chunk(self.playing, self.now_ns)
        except InputError as error:
            self._controller.refuse(self.now_ns, error)
