"""ragu inside a control loop of your own."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from orpa_core.feedback import Feedback
from ragu_core.arrays import Floats, Pixels
from ragu_core.configuration import configure
from ragu_core.control.episode import Episode
from ragu_core.control.supervisor import Verb
from ragu_core.errors import InputError, RaguError
from ragu_core.files import state_folder
from ragu_core.perception.given import GivenObject
from ragu_core.policies.actions.codec import codec_of
from ragu_core.policies.interface import Policy
from ragu_core.robot.description import load_robot
from ragu_core.sampler import LocalSampler
from ragu_runtime import sources
from ragu_runtime.events import Problem, Reading, Request
from ragu_runtime.graph import Graph, build_units
from ragu_runtime.units.control import ControlUnit

Objects = Mapping[str, ArrayLike] | Sequence[GivenObject]
"""Each name's position (3,), that and a quaternion x, y, z, w (7,), or a matrix (4, 4)."""

# The loop waits for each chunk, so none can be late; and it has no cameras unless it says so.
_OWN_LOOP = {"perception.detector": "given", "control.chunk_timeout_s": 10.0}
_BETWEEN_EPISODES_NS = 60 * 10**9


class Runtime:
    """Guides a policy and corrects it, one step at a time, with the units that the nodes run.

    `policy` is a checkpoint's name or a Policy. A policy of tool poses needs no `robot`.
    `settings` are by name, or a YAML file. Time passes by one of the policy's rows at each step.
    """

    def __init__(
        self,
        policy: Policy | str,
        robot: str | None = None,
        settings: Mapping[str, Any] | Path | str | None = None,
    ) -> None:
        changes, file = (
            ({}, Path(settings)) if isinstance(settings, Path | str) else (settings or {}, None)
        )
        defaults = configure(_OWN_LOOP)
        self.settings = configure(changes, file=file, over=defaults)
        named = load_robot(robot) if robot else None
        if isinstance(policy, str):
            from ragu_core.policies.loading import load_policy  # it imports torch

            self.settings = self.settings.updated({"policy.checkpoint": policy})
            policy = load_policy(self.settings.policy, named)
        if not (named or hasattr(policy, "codec")):
            raise InputError("this policy moves a robot's joints; name the robot")
        self._codec = codec = codec_of(policy, named) if named else policy.codec  # type: ignore[attr-defined]
        if named and named.name != codec.robot.name:
            raise InputError(f"the policy was made for {codec.robot.name}, not for {robot}")
        self.robot = replace(codec.robot, period_ns=round(1e9 * codec.period_s))
        self.settings = self.settings.updated({"policy.rate_hz": 1 / codec.period_s})
        if self.robot.name == "tool":  # the arm that carries it has limits of its own
            self.settings = self.settings.updated({"control.limits": False})
        sampler = LocalSampler(self.robot, policy, self.settings.guidance, codec.period_s)
        units = build_units(self.robot, self.settings, sampler, state_folder() / "kept")
        self._graph = Graph(units, watch=self._note)
        self._now_ns, self._start, self._joints = 0, None, None
        self._objects: list[GivenObject] = []
        self.problem = ""
        """What any unit had to report at the last step, such as why the policy is not guided."""

    _start: Request | None
    _joints: Floats | None

    @property
    def episode(self) -> Episode:
        """Whether it is running, has been stopped and why, and how it ended."""
        return self._graph.control.episode

    def reset(self, task: str, objects: Objects | None = None, seed: int = 0) -> None:
        """Begin an episode at the next step, wherever the robot then is."""
        self._now_ns += _BETWEEN_EPISODES_NS
        self._graph.restart_control(ControlUnit(self.robot, self.settings, str(self._now_ns)))
        self._start, self._joints = Request(Verb.START, task, seed), None
        self._objects = _given(objects or ())

    def step(self, observation: Mapping[str, Any] | ArrayLike) -> Floats:
        """The action to take now, in the policy's own action space.

        `observation` is the policy's state vector, or a mapping with that as `state` and any of:
        `images` by camera, `rgbd` frames by camera, and `objects` that have moved. LeRobot's
        `observation.state` and `observation.images.NAME` are read too.
        """
        if not (self._start or self.episode.id):
            raise RaguError("call reset before the first step")
        self.problem, control = "", self._graph.control
        self._graph.send(self._readings(observation), self._now_ns)
        if self._start:
            self._graph.request(self._start, self._now_ns)
            self._start = None
        command = self._graph.tick(self._now_ns)
        self._now_ns += self.robot.period_ns
        assert self._joints is not None
        if command is None:
            stay = control.controller.last_command
            command = previous = self._joints if stay is None else stay
        else:
            previous = control.controller.stepping_from
        return self._codec.action(command, previous, self._joints)

    def say(self, text: str) -> Feedback:
        """An operator's words. Returns what was really done."""
        return self._graph.say(text, self._now_ns)

    def _readings(self, observation: Mapping[str, Any] | ArrayLike) -> list[Reading]:
        seen = observation if isinstance(observation, Mapping) else {"state": observation}
        state = seen.get("state", seen.get("observation.state"))
        if state is None:
            raise InputError(f"the observation has no state; its keys are {', '.join(seen)}")
        state = np.array(state, float)
        self._joints = self._codec.joints_of_state(state, near=self._joints)
        if "objects" in seen:
            self._objects = _given(seen["objects"])
        values = {sources.JOINTS: self._joints, sources.STATE: state}
        values |= {sources.OBJECT_POSES: self._objects}  # type: ignore[dict-item]
        values |= {sources.rgbd(camera): frame for camera, frame in seen.get("rgbd", {}).items()}
        readings = [Reading.of(source, self._now_ns, value) for source, value in values.items()]
        for source in self._graph.sources:
            if (camera := sources.camera_of(source)) and source == sources.image(camera):
                if (image := _image_of(seen, camera)) is None:
                    raise InputError(f"the observation has no image from camera {camera}")
                readings.append(Reading(source, self._now_ns, partial(_pixels, image, camera)))
        return readings

    def _note(self, event: object) -> None:
        if isinstance(event, Problem):
            self.problem = str(event.error)


def _given(objects: Objects) -> list[GivenObject]:
    if isinstance(objects, Mapping):
        return [GivenObject(name, np.array(pose, float)) for name, pose in objects.items()]
    return list(objects)


def _image_of(seen: Mapping[str, Any], camera: str) -> Any:
    return seen.get("images", {}).get(camera, seen.get(f"observation.images.{camera}"))


def _pixels(image: ArrayLike, camera: str) -> Pixels:
    pixels = np.array(image)
    if pixels.ndim != 3 or pixels.shape[2] != 3 or pixels.dtype != np.uint8:
        raise InputError(
            f"the image from camera {camera} is {pixels.dtype} of shape {pixels.shape}; expected "
            "uint8 RGB of shape (height, width, 3)"
        )
    return pixels
