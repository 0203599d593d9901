"""One episode with no ROS: the nodes' planner, corrector and controller on a simulated clock."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from statistics import median
from typing import TYPE_CHECKING

from orpa_core.correction.loading import load_corrector
from orpa_core.correction.urgent import is_for_control, obey
from orpa_core.feedback import Feedback
from orpa_core.language import understand
from ragu_core.arrays import Floats
from ragu_core.control.chunk import Chunk
from ragu_core.control.supervisor import Supervisor
from ragu_core.errors import InputError
from ragu_core.guidance.guidance import GaveUpError
from ragu_core.perception.scene import NotFoundError
from ragu_core.planner import Planner
from ragu_core.policies.interface import Observation
from ragu_core.retrieval.prune import BlockedError
from ragu_core.retrieval.routes import Routes
from ragu_core.robot.description import load_robot
from ragu_core.settings import Settings
from ragu_sim.operator import Operator
from ragu_sim.tasks.score import Score
from ragu_sim.tasks.task import Task
from ragu_tools.eval.motion import motion_of
from ragu_tools.eval.outcome import Outcome

if TYPE_CHECKING:
    from ragu_tools.eval.simulated_perception import SimulatedPerception


class Rollout:
    """`delay_s` passes between an observation and the arrival of its chunk, as inference takes."""

    def __init__(self, task: Task, settings: Settings, delay_s: float) -> None:
        self._task, self.settings, self._delay_ns = task, settings, round(delay_s * 1e9)
        self._robot = load_robot(settings.robot)
        self._planner = Planner(self._robot, settings)
        self._corrector = load_corrector(settings.feedback, self._robot, settings.control)

    def start(self, seed: int, candidates: Routes | None = None) -> None:
        self._task.reset(seed, self.settings.sim.shift)
        self._instruction = self._task.instruction(self.settings.task)
        self._planner.start(seed)
        self.candidates: Routes | None = None
        self._follow(candidates)
        self._inferences_s: list[float] = []
        self._corrector.start()
        self._supervisor = Supervisor(self._robot, self.settings)
        self._controller = self._supervisor.controller
        self._controller.set_joints(0, self._task.world.joints)
        self._supervisor.apply("start", 0, self._instruction, seed)
        self.now_ns = 0
        self.playing: Chunk | None = None
        self._computing: Chunk | None = None

    @property
    def chosen(self) -> int | None:
        """Which of `candidates` the last chunk followed."""
        return self._planner.sampler.chosen

    def say(self, text: str) -> Feedback:
        heard, episode = understand(text), self._supervisor.episode
        applied = self._corrector.hear(heard, self.now_ns, self._seen(self._corrector.cameras))
        if is_for_control(heard, episode):
            applied = obey(heard, episode, self._robot, self._request)
        self._issue()
        return applied

    def _request(self, verb: str, text: str) -> None:
        self._supervisor.apply(verb, self.now_ns, text)
        if verb == "stop":
            self._corrector.stop(self.now_ns)

    def tick(self) -> Floats | None:
        """Advance one control period. Returns the command that was sent."""
        world, now_ns = self._task.world, self.now_ns
        with suppress(InputError):  # as in the node: the last state goes stale, and the arm holds
            self._controller.set_joints(now_ns, world.joints)
        self._deliver()
        episode = self._supervisor.episode
        if episode.running and not self._computing and self._planner.due(now_ns, episode.since_ns):
            seen = self._seen(self._planner.sampler.cameras)
            seen = replace(seen, commanded=self._controller.last_command)
            began_s = time.perf_counter()
            self._computing = self._planner.plan(seen, self.playing)
            self._inferences_s.append(time.perf_counter() - began_s)
            self._deliver()
        if self._corrector.wants_review(now_ns):
            self._corrector.review(now_ns, self._seen(self._corrector.cameras))
            self._issue()
        command = self._supervisor.tick(now_ns)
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
        watch: Callable[["Rollout"], None] | None = None,
    ) -> Outcome:
        """`watch` is called before every tick."""
        self.start(seed)
        try:
            if perception:
                episode = seed, self.settings.sim.shift
                self._follow(perception.start(episode, self._instruction))
        except (NotFoundError, BlockedError) as error:
            return Outcome(fault=str(error))
        score, world = Score(self._task), self._task.world
        tools = []
        while not score.over(self.now_ns * 1e-9):
            tools.append([world.true_tool(arm).translation for arm in range(len(self._robot.arms))])
            if watch:
                watch(self)
            if operator and self.playing:
                nominal = world.joints - self.playing.residual_at(self.now_ns)
                if words := operator.speak(self.now_ns, nominal):
                    self.say(words)
            try:
                if perception:
                    self._follow(perception.poll(self.now_ns))
                self.tick()
            except (GaveUpError, BlockedError) as error:
                self._request("stop", str(error))
                break
        return Outcome(
            success=score.success,
            held=score.held,
            progress=score.progress,
            duration_s=score.elapsed_s,
            transcript=tuple(operator.transcript) if operator else (),
            stop=self._supervisor.episode.fault or None,
            inference_ms=1000 * median(self._inferences_s) if self._inferences_s else None,
            waypoint_error_m=perception.waypoint_error_m if perception else None,
            **motion_of(tools, self._robot.period_s)._asdict(),
        )

    def _follow(self, candidates: Routes | None) -> None:
        if candidates:
            self.candidates = candidates
            self._planner.set_candidates(candidates)

    def _seen(self, cameras: tuple[str, ...]) -> Observation:
        return self._task.observe(self.now_ns, cameras, self._instruction)

    def _deliver(self) -> None:
        if self._computing and self.now_ns >= self._computing.observed_ns + self._delay_ns:
            self._corrector.set_chunk(self._computing, self.now_ns)
            self._computing = None
            self._issue()

    def _issue(self) -> None:
        self.playing = self._corrector.corrected()
        try:
            if self.playing:
                self._controller.set_chunk(self.playing, self.now_ns)
        except InputError as error:
            self._controller.refuse(self.now_ns, error)
