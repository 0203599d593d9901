"""ragu inside a control loop of your own."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike

from orpa_core.feedback import Feedback
from ragu_core.arrays import Floats
from ragu_core.configuration import configure
from ragu_core.control.episode import Episode
from ragu_core.control.supervisor import Verb
from ragu_core.errors import InputError, RaguError
from ragu_core.files import state_folder
from ragu_core.guidance.progress import Progress
from ragu_core.perception.given import GivenObject
from ragu_core.policies.actions.codec import codec_of
from ragu_core.policies.interface import Policy
from ragu_core.robot import free_tool
from ragu_core.robot.description import Robot, load_robot
from ragu_core.sampler import LocalSampler
from ragu_core.settings import Settings
from ragu_core.tasks.step import POLICY
from ragu_runtime import inputs, sources
from ragu_runtime.events import Candidates, Found, Problem, Reading, Request, StepProgress
from ragu_runtime.graph import Graph, build_units
from ragu_runtime.inputs import Objects
from ragu_runtime.units.control import ControlUnit
from ragu_runtime.units.unguided import UnguidedUnit

OWN_LOOP = {"perception.detector": "given", "control.chunk_timeout_s": 10.0}
"""The loop has no cameras unless it says so; and it waits for each chunk, so none can be late."""

# Whole periods, or control would take an episode's first tick for a late one and cut it short.
_PERIODS_BETWEEN_EPISODES = 10_000
_NOTHING_GIVEN = "it has been given no objects, rgbd frames or candidates"


class Runtime:
    """Guides a policy and corrects it, one step at a time, with the units that the nodes run.

    `policy` is a checkpoint's name or a Policy. A policy of tool poses needs no `robot`.
    `settings` are by name, or a YAML file. With `keeps` off, corrections are neither kept nor
    recalled. Time passes by one of the policy's rows at each step.
    """

    def __init__(
        self,
        policy: Policy | str,
        robot: Robot | str | None = None,
        settings: Mapping[str, Any] | Settings | Path | str | None = None,
        *,
        keeps: bool = True,
    ) -> None:
        settings, named = (
            _settings(settings),
            load_robot(robot) if isinstance(robot, str) else robot,
        )
        if isinstance(policy, str):
            from ragu_core.policies.loading import load_policy  # it imports torch

            settings = settings.updated({"policy.checkpoint": policy})
            policy = load_policy(settings.policy, named)
        if not (named or hasattr(policy, "codec")):
            raise InputError("this policy moves a robot's joints; name the robot")
        self._codec = codec = codec_of(policy, named) if named else policy.codec  # type: ignore[attr-defined]
        if named and named.name != codec.robot.name:
            raise InputError(f"the policy was made for {codec.robot.name}, not for {named.name}")
        self.robot = replace(codec.robot, period_ns=round(1e9 * codec.period_s))
        self.settings = settings.updated({"policy.rate_hz": 1 / codec.period_s})
        if self.robot.name == free_tool.NAME:  # the arm that carries it has limits of its own
            self.settings = self.settings.updated({"control.limits": False})
        self._wire(policy, state_folder() / "kept" if keeps else None)
        self._now_ns = self._look_ns = 0
        self._start: Request | None = None
        self._joints: Floats | None = None
        self._to_look_at: dict[str, Reading] = {}
        self._objects: list[GivenObject] = []
        self._why_unguided = self._why_left_to_policy = ""
        self.problem = ""
        """What any unit had to report at the last step, such as why the policy is not guided."""
        self.reply: Feedback | None = None
        """What came of the last step's `feedback`, if it had any."""
        self.progress: Progress | None = None
        """How far guidance has got with the task."""

    @property
    def episode(self) -> Episode:
        """Whether it is running, has been stopped and why, and how it ended."""
        return self._graph.control.episode

    def reset(self, task: str, objects: Objects | None = None, seed: int = 0) -> None:
        """Begin an episode at the next step, wherever the robot then is."""
        given = [] if objects is None else inputs.given_objects(objects)
        if seed < 0:
            raise InputError(f"the seed is {seed}; it cannot be negative")
        self._now_ns += _PERIODS_BETWEEN_EPISODES * self.robot.period_ns
        self._graph.restart_control(ControlUnit(self.robot, self.settings, str(self._now_ns)))
        for name in self._looking:
            self._graph.units.pop(name, None)
        self._start, self._joints, self.progress = Request(Verb.START, task, seed), None, None
        self._to_look_at, self._objects, self._look_ns = {}, [], 0
        self._why_unguided, self._why_left_to_policy = _NOTHING_GIVEN, ""
        self._take_objects(given)

    def step(self, observation: Mapping[str, Any] | ArrayLike, feedback: str = "") -> Floats:
        """The action to take now, in the policy's own action space. `feedback` is said first.

        `observation` is the policy's state vector, or a mapping with that as `state` and any of:
        `images` and `rgbd` frames by camera, `objects` that have moved, and `candidates`.
        LeRobot's `observation.state` and `observation.images.NAME` are read too.
        """
        command = self._tick(observation, feedback)
        return self._action(self._graph.control, command)

    def say(self, text: str) -> Feedback:
        """An operator's words. Returns what was really done."""
        return self._graph.say(text, self._now_ns)

    def _wire(self, policy: Policy, kept: Path | None) -> None:
        robot, settings, period_s = self.robot, self._planning_settings(), self._codec.period_s
        sampler = LocalSampler(robot, policy, settings.guidance, period_s)
        units = build_units(robot, settings, sampler, kept)
        # They join each episode once there is something for them to look at.
        self._looking = {
            name: units.pop(name) for name in ("perception", "retrieval") if name in units
        }
        self._unguided: UnguidedUnit | None = None
        if settings.guidance.enabled and settings.perception.goes_unguided(settings.hardware):
            off = settings.guidance.model_copy(update={"enabled": False})
            alone = settings.model_copy(update={"guidance": off})
            self._unguided = UnguidedUnit(robot, alone, LocalSampler(robot, policy, off, period_s))
            units = {self._unguided.name: self._unguided, **units}
        self._graph = Graph(units, watch=self._note)
        self._sensors = {
            source for name in ("policy", "residual") for source in units[name].sources
        }

    def _planning_settings(self) -> Settings:
        """Those of every unit but control."""
        return self.settings

    def _tick(self, observation: Mapping[str, Any] | ArrayLike, feedback: str) -> Floats | None:
        """One period of all the units. Returns control's command, if it has one."""
        if not (self._start or self.episode.id):
            raise RaguError("call reset before the first step")
        seen = observation if isinstance(observation, Mapping) else {"state": observation}
        self.problem = ""
        self._sense(seen, self._now_ns)
        if self._start and not self.episode.stopped:
            self._graph.request(self._start, self._now_ns)
            self._start = None
        if self.settings.guidance.enabled and self.episode.active:
            self._locate(seen)
        self.reply = self.say(feedback) if feedback else None
        command = self._graph.tick(self._now_ns)
        self._now_ns += self.robot.period_ns
        if self.settings.guidance.enabled and self.episode.running and not self.problem:
            doing = "the policy runs unguided" if self._unguided else "guidance is waiting"
            waiting = self._why_unguided and f"{doing}: {self._why_unguided}"
            self.problem = waiting or self._why_left_to_policy
        return command

    def _sense(self, seen: Mapping[str, Any], stamp_ns: int) -> None:
        state = inputs.state_of(seen)
        self._joints = self._codec.joints_of_state(state, near=self._joints)
        readings = [
            Reading.of(sources.JOINTS, stamp_ns, self._joints),
            Reading.of(sources.STATE, stamp_ns, state),
            *inputs.sensor_readings(seen, self._sensors, stamp_ns),
        ]
        self._graph.send(readings, stamp_ns)

    def _locate(self, seen: Mapping[str, Any]) -> None:
        """Perception is shown only the newest poses and frames, and no more often than chunks are
        planned. To look at every step would cost more than the policy does."""
        graph, now_ns, perception = self._graph, self._now_ns, self.settings.perception
        if seen.get("candidates") is not None:
            routes = inputs.given_routes(seen["candidates"])
            graph.send([Candidates(self.episode.id, routes)], now_ns)
        if seen.get("objects") is not None:
            self._take_objects(inputs.given_objects(seen["objects"]))
        if seen.get("rgbd") is not None:
            cameras = perception.camera_names() if perception.uses_cameras else ()
            self._hold_for_look(inputs.frame_readings(seen["rgbd"], cameras, now_ns))
        if not self._to_look_at or now_ns < self._look_ns:
            return
        news: list[object] = [*self._to_look_at.values()]
        if "perception" not in graph.units:
            graph.units = self._looking | graph.units
            joints = Reading.of(sources.JOINTS, now_ns, self._joints)
            no_poses = Reading.of(sources.OBJECT_POSES, now_ns, [])  # not the last episode's
            for event in (self.episode, joints, no_poses):
                graph.units["perception"].handle(event, now_ns)
        graph.send(news, now_ns)
        self._to_look_at = {}
        self._look_ns = now_ns + round(1e9 * self.settings.policy.replan_s) - 1

    def _take_objects(self, given: list[GivenObject]) -> None:
        """The very same poses again are no new measurement. Taken for one, they would show the
        finished task as undone."""
        if not inputs.are_the_same(given, self._objects):
            self._objects = given
            self._hold_for_look([Reading.of(sources.OBJECT_POSES, self._now_ns, given)])

    def _hold_for_look(self, readings: list[Reading]) -> None:
        self._to_look_at |= {reading.source: reading for reading in readings}

    def _action(self, control: ControlUnit, command: Floats | None) -> Floats:
        assert self._joints is not None
        if command is None:
            stay = control.controller.last_command
            command = previous = self._joints if stay is None else stay
        else:
            previous = control.controller.stepping_from
        return self._codec.action(command, previous, self._joints)

    def _note(self, event: object) -> None:
        if isinstance(event, Problem) and self._why_unguided and event.unit in self._looking:
            self._why_unguided = str(event.error)
        elif isinstance(event, Problem):
            self.problem = str(event.error)
        elif isinstance(event, Found) and (scene := event.scene):
            self._why_left_to_policy = (scene.problem or "") if scene.step.skill == POLICY else ""
        elif isinstance(event, Candidates):
            self._why_unguided = ""
        elif isinstance(event, StepProgress):
            self.progress = event.progress


def _settings(given: Mapping[str, Any] | Settings | Path | str | None) -> Settings:
    if isinstance(given, Settings):
        return given
    if isinstance(given, Path | str):
        return configure({}, file=Path(given), over=configure(OWN_LOOP))
    return configure(given or {}, over=configure(OWN_LOOP))
