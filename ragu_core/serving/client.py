"""The policy node's side of the link, to `ragu serve` or to a stock openpi server."""

import uuid
from contextlib import ExitStack
from dataclasses import asdict, replace
from typing import Any

import numpy as np
from websockets.exceptions import WebSocketException
from websockets.sync.client import connect
from websockets.sync.connection import Connection

from ragu_core.arrays import Floats
from ragu_core.errors import InputError, RaguError, one_line
from ragu_core.guidance.progress import Progress
from ragu_core.policies.action_space import ActionSpace, blank_observation
from ragu_core.policies.interface import Observation
from ragu_core.policies.openpi_format import letterboxed, openpi_cameras, to_openpi
from ragu_core.retrieval.routes import Routes
from ragu_core.robot.description import Robot
from ragu_core.serving import wire
from ragu_core.settings import PolicySettings, Settings
from ragu_core.tasks.failures import FAILURES

_WARM_UP_TIMEOUT_S = 180.0


class LinkError(RaguError):
    """The server cannot be reached just now. The next request connects again."""


class RemoteSampler:
    """Asks a server for each chunk. Making one waits until the server answers at full speed."""

    def __init__(self, robot: Robot, settings: Settings) -> None:
        self._robot, self._settings, self._address = robot, settings, settings.policy.server
        self._connection: Connection | None = None
        self._link = ExitStack()
        self._ours = self._connect()
        # Our server has already turned its policy's numbers into joint vectors.
        self._space = ActionSpace(robot, PolicySettings() if self._ours else settings.policy)
        if self._ours:
            self._cameras = {name: name for name in self._ours["cameras"]}
        else:
            self._cameras = openpi_cameras(self._space)
        self.cameras = tuple(dict.fromkeys(self._cameras.values()))
        self.needs_objects = bool(self._ours.get("needs_objects"))
        self.history = 0
        self.start(seed=0)
        if not self._ours:
            # JAX compiles on the first request, which takes far longer than a chunk may.
            blank = blank_observation(robot.home, self.cameras)
            self._exchange(to_openpi(self._space, blank, self._cameras), _WARM_UP_TIMEOUT_S)

    def start(self, seed: int) -> None:
        self._episode = {"id": uuid.uuid4().hex, "seed": seed}
        self.chosen: int | None = None
        self.progress: Progress | None = None

    def sample(self, observation: Observation, routes: Routes | None, corrected: bool) -> Floats:
        if not self._ours:
            images = {name: letterboxed(observation.images[name]) for name in self.cameras}
            observation = replace(observation, images=images)
        request = to_openpi(self._space, observation, self._cameras)
        if self._ours:
            request["ragu"] = {
                **self._episode,
                "stamp_ns": observation.stamp_ns,
                "objects": observation.objects,
                "commanded": observation.commanded,
                "correction": observation.correction,
                "interrupted": observation.interrupted,
                "corrected": corrected,
                "guidance": self._settings.guidance.model_dump(),
                "routes": asdict(routes) if routes else None,
            }
        if not self._connection and self._connect() != self._ours:
            self.close()
            raise RaguError(f"{self._address} now serves a different kind of policy; start again")
        reply = self._exchange(request)
        for key, failure in FAILURES.items():
            if key in reply:
                raise failure(str(reply[key])[:300])
        try:
            self.progress = Progress(**reply["progress"]) if reply.get("progress") else None
        except TypeError as error:
            raise InputError(f"the reply from {self._address} has a wrong progress") from error
        chosen = reply.get("chosen")
        self.chosen = chosen if isinstance(chosen, int) else None
        actions = reply.get("actions")
        if not isinstance(actions, np.ndarray):
            raise InputError(f"the reply from {self._address} has no array of actions")
        return self._space.joints(actions.astype(float), observation.joints)

    def close(self) -> None:
        self._link.close()
        self._connection = None

    def _connect(self) -> dict[str, Any]:
        """What a ragu server says of itself; empty for a stock one."""
        timeout_s = self._settings.policy.server_timeout_s
        try:
            connecting = connect(
                self._address,
                compression=None,
                proxy=None,
                open_timeout=timeout_s,
                ping_interval=None,  # a server that is compiling answers no ping
                close_timeout=0.1,
                max_size=wire.MAX_MESSAGE_BYTES,
            )
            self._connection = self._link.enter_context(connecting)
        except (OSError, ValueError, WebSocketException) as error:
            raise LinkError(
                f"cannot reach the policy at {self._address}: {one_line(error)}"
            ) from error
        ours = self._exchange(None).get("ragu") or {}
        expected = {
            "version": wire.VERSION,
            "joint_names": list(self._robot.joint_names),
            "period_s": self._settings.policy.period_s(self._robot.period_s),
        }
        if self._settings.policy.actions != "unstated" and "actions" in ours:
            expected["actions"] = self._settings.policy.actions
        wrong = [key for key, value in expected.items() if ours and ours.get(key) != value]
        if wrong or (self._settings.guidance.enabled and not ours.get("denoises")):
            self.close()
            raise InputError(
                f"{self._address} has {wrong[0]} {ours.get(wrong[0])}, not {expected[wrong[0]]}"
                if wrong
                else f"{self._address} cannot guide its policy; set guidance.enabled to false"
            )
        return ours

    def _exchange(self, request: dict[str, Any] | None, timeout_s: float = 0) -> dict[str, Any]:
        assert self._connection
        try:
            if request:
                self._connection.send(wire.pack(request))
            reply = self._connection.recv(timeout_s or self._settings.policy.server_timeout_s)
        except (OSError, WebSocketException) as error:
            # A late answer must never be taken for the answer to the next request.
            self.close()
            raise LinkError(f"lost the policy at {self._address}: {one_line(error)}") from error
        if isinstance(reply, str):
            self.close()
            last_line = " ".join(reply.strip().splitlines()[-1:])[:300]
            raise RaguError(f"the policy at {self._address} failed: {last_line}")
        return wire.unpack(reply)
