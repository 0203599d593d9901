"""One episode with no ROS: the nodes' own units, between a simulated task's sensors and its arm."""

import time
from collections.abc import Callable
from functools import partial
from statistics import median

from orpa_core.feedback import Feedback
from ragu_core.arrays import Floats
from ragu_core.control.chunk import Chunk
from ragu_core.control.supervisor import Verb
from ragu_core.errors import unknown
from ragu_core.retrieval.routes import Routes
from ragu_core.robot.description import load_robot
from ragu_core.settings import Settings
from ragu_core.tasks.step import POLICY
from ragu_runtime import sources
from ragu_runtime.events import (
    Candidates,
    CorrectedChunk,
    Found,
    NominalChunk,
    Problem,
    Reading,
    Request,
)
from ragu_runtime.graph import Graph
from ragu_runtime.units.control import ControlUnit
from ragu_sim.operator import Operator
from ragu_sim.tasks.score import Score
from ragu_sim.tasks.task import Task
from ragu_tools.eval.motion import motion_of
from ragu_tools.eval.outcome import Outcome
from ragu_tools.eval.units import experiment_units

_FRAME_NS = 500_000_000
_DETECTION_S = 0.5
_BETWEEN_EPISODES_NS = 60 * 10**9  # so that nothing from the last one is still fresh


class Rollout:
    """`delay_s` passes between an observation and the arrival of its chunk, as inference takes."""

    def __init__(self, task: Task, settings: Settings, delay_s: float) -> None:
        self._task, self.settings, self._robot = task, settings, load_robot(settings.robot)
        delays_s = {"policy": delay_s, "perception": _DETECTION_S}
        self.graph = Graph(experiment_units(self._robot, settings), delays_s, self._note)
        self._began_ns = self.now_ns = 0
        for source in self.graph.sources:
            camera = sources.camera_of(source)
            if camera and source == sources.image(camera) and camera not in task.cameras:
                raise unknown("camera", camera, task.cameras)

    def start(self, seed: int) -> None:
        self._task.reset(seed, self.settings.sim.shift)
        self._began_ns, self.now_ns = self._clock_ns + _BETWEEN_EPISODES_NS, 0
        self.candidates: Routes | None = None
        self.chosen: int | None = None
        """Which of `candidates` the last chunk followed."""
        self.playing: Chunk | None = None
        self._problem: str | None = None
        self._waypoint_error_m: float | None = None
        self._inferences_s: list[float] = []
        self._drawing_s = 0.0
        self._has_moved = False
        self._why_unguided: str | None = None
        self.graph.restart_control(ControlUnit(self._robot, self.settings, str(self._began_ns)))
        self._sense()
        instruction = self._task.instruction(self.settings.task)
        self.graph.request(Request(Verb.START, instruction, seed), self._clock_ns)

    def say(self, text: str) -> Feedback:
        self._sense()
        return self.graph.say(text, self._clock_ns)

    def tick(self) -> Floats | None:
        """Advance one control period. Returns the command that was sent."""
        self._sense()
        self._drawing_s = 0.0
        command = self.graph.tick(self._clock_ns)
        if inference_s := self.graph.took_s.get("policy"):
            self._inferences_s.append(inference_s - self._drawing_s)
        if command is not None:
            self._task.command(command)
            self._has_moved = True
        self._task.advance(self._robot.period_ns)
        self.now_ns += self._robot.period_ns
        return command

    def run(
        self,
        seed: int,
        operator: Operator | None = None,
        watch: Callable[["Rollout"], None] | None = None,
    ) -> Outcome:
        """`watch` is called before every tick."""
        self.start(seed)
        score, world, tools = Score(self._task), self._task.world, []
        while not score.over(self.now_ns * 1e-9, self.graph.control.episode.running):
            tools.append([world.true_tool(arm).translation for arm in range(len(self._robot.arms))])
            if watch:
                watch(self)
            if operator and self.playing:
                nominal = world.joints - self.playing.residual_at(self._clock_ns)
                if words := operator.speak(self.now_ns, nominal):
                    self.say(words)
            self.tick()
        episode = self.graph.control.episode
        return Outcome(
            success=score.success,
            held=score.held,
            progress=score.progress,
            duration_s=score.elapsed_s,
            transcript=tuple(operator.transcript) if operator else (),
            fault=self._why_unguided if self._has_moved else episode.cause or self._problem,
            stop=episode.fault or None,
            ending=episode.outcome or None,
            inference_ms=1000 * median(self._inferences_s) if self._inferences_s else None,
            waypoint_error_m=self._waypoint_error_m,
            **motion_of(tools, self._robot.period_s)._asdict(),
        )

    @property
    def _clock_ns(self) -> int:
        return self._began_ns + self.now_ns

    def _sense(self) -> None:
        """Offer every reading. An image is drawn only if a unit uses it, which is at once."""
        task, now_ns, readings = self._task, self._clock_ns, []
        for source in sorted(self.graph.sources):
            camera = str(sources.camera_of(source))
            if source == sources.JOINTS:
                readings.append(Reading.of(source, now_ns, task.world.joints))
            elif source == sources.OBJECTS:
                readings.append(Reading.of(source, now_ns, task.perceived_objects))
            elif source == sources.image(camera):
                readings.append(Reading(source, now_ns, partial(self._draw, camera)))
            elif source == sources.rgbd(camera) and self.now_ns % _FRAME_NS == 0:
                readings.append(Reading(source, now_ns, partial(task.rgbd, camera)))
        self.graph.send(readings, now_ns)

    def _draw(self, camera: str) -> object:
        began_s = time.perf_counter()
        image = self._task.world.cameras.rgb(camera)
        self._drawing_s += time.perf_counter() - began_s
        return image

    def _note(self, event: object) -> None:
        match event:
            case CorrectedChunk():
                self.playing = event.chunk
            case NominalChunk():
                self.chosen = None if event.candidate < 0 else event.candidate
            case Candidates():
                if not self.candidates and event.routes.category != POLICY:
                    first_waypoint = event.routes.paths[0, 0, -1]
                    self._waypoint_error_m = self._task.waypoint_error_m(first_waypoint)
                self.candidates = event.routes
            case Found() if event.scene.waypoints.skill == POLICY:
                self._why_unguided = event.scene.problem or None
            case Problem(unit="perception" | "policy"):
                self._problem = str(event.error)
