"""`ragu serve`: a guided policy behind openpi's protocol.

The policy node, whose requests have the `ragu` key, runs the other units itself and needs only the
sampler. A stock client that adds any of a Session's keys has all the units run here. Any other
request is answered unguided.
"""

import contextlib
import threading
import time
from dataclasses import asdict, replace
from http import HTTPStatus
from typing import TYPE_CHECKING, Any

import numpy as np
from websockets.exceptions import ConnectionClosed
from websockets.sync.server import Server, ServerConnection, serve

from ragu_core.arrays import Floats
from ragu_core.control.chunk import MAX_ROWS
from ragu_core.errors import InputError, RaguError, one_line
from ragu_core.guidance.steering import compile_kernels
from ragu_core.policies.actions.codec import ActionCodec, codec_of
from ragu_core.policies.actions.space import ActionSpace
from ragu_core.policies.interface import Observation, Policy, blank_observation
from ragu_core.policies.openpi_format import from_openpi
from ragu_core.retrieval.routes import Routes
from ragu_core.robot import free_tool
from ragu_core.robot.description import Robot
from ragu_core.sampler import NO_BASELINES, Baselines, LocalSampler
from ragu_core.schema import checked
from ragu_core.serving import wire
from ragu_core.serving.stock_request import SESSION_KEYS, read_request
from ragu_core.settings import GuidanceSettings, Settings
from ragu_core.tasks.failures import FAILURES, GaveUpError, TimedOutError

if TYPE_CHECKING:
    from ragu_runtime.session import Session

_EPISODES_KEPT = 16


class PolicyServer:
    """Serves one policy to any number of clients, each episode with its own guidance."""

    def __init__(
        self,
        robot: Robot,
        policy: Policy,
        period_s: float,
        settings: Settings | None = None,
        baselines: Baselines = NO_BASELINES,
    ) -> None:
        """`settings` are those that the policy was loaded with. A Session takes them all."""
        self._settings, self._baselines = settings or Settings(), baselines
        self._robot, self._policy, self._period_s = robot, policy, period_s
        self._codec, self._joints = codec_of(policy, robot), ActionCodec(ActionSpace(), robot)
        self._lock = threading.Lock()
        # By episode, not by connection, so that one outlasts a dropped link.
        self._samplers: dict[str, LocalSampler] = {}
        compile_kernels(robot)
        if not policy.needs_objects:
            # A model's first chunk can take longer than a client waits.
            blank = blank_observation(robot.home, policy.cameras)
            # A state with unused columns cannot be made up.
            with contextlib.suppress(InputError) if self._is_tool else contextlib.nullcontext():
                policy.sample(blank, np.random.default_rng(0))

    @property
    def _is_tool(self) -> bool:
        return self._robot.name == free_tool.NAME

    def listen(self, host: str, port: int) -> Server:
        """Call `serve_forever` on the result."""

        def health(connection: ServerConnection, request: Any) -> Any:
            return connection.respond(HTTPStatus.OK, "OK\n") if request.path == "/healthz" else None

        try:
            return serve(
                self._converse,
                host,
                port,
                origins=[None],  # a web page always sends an Origin, and is refused
                compression=None,
                max_size=wire.MAX_MESSAGE_BYTES,
                process_request=health,
            )
        except OSError as error:
            raise RaguError(f"cannot listen on {host}:{port}: {error.strerror}") from error

    def _converse(self, connection: ServerConnection) -> None:
        actions, session = self._settings.policy.actions, None
        about = {
            "version": wire.VERSION,
            "joint_names": self._robot.joint_names,
            "period_s": self._period_s,
            "actions": self._codec.space.action.mode if actions == "unstated" else actions,
            "space": self._codec.space.model_dump(mode="json"),
            "cameras": self._policy.cameras,
            "needs_objects": self._policy.needs_objects,
            "history": self._policy.history,
        }
        with contextlib.suppress(ConnectionClosed):
            connection.send(wire.pack({"ragu": about}))
            for message in connection:
                try:
                    with self._lock:
                        started, request = time.perf_counter(), wire.unpack(message)
                        if not session and any(key in request for key in SESSION_KEYS):
                            session = self._session()
                        reply = session.answer(request) if session else self._answer(request)
                except RaguError as error:
                    connection.send(str(error))
                    return
                reply["server_timing"] = {"infer_ms": 1000 * (time.perf_counter() - started)}
                connection.send(wire.pack(reply))

    def _session(self) -> "Session":
        """Imported late, so that serving the policy node takes only a few libraries."""
        try:
            from ragu_runtime.session import Session

            return Session(self._robot, self._policy, self._settings)
        except ModuleNotFoundError as error:
            raise RaguError(
                f"the server has no module {error.name}, which these keys need; docs/own-loop.md "
                "says what to install"
            ) from error

    def _answer(self, request: dict[str, Any]) -> dict[str, Any]:
        if self._is_tool and not request.get("ragu"):
            return self._answer_for_tool(request)
        try:
            ours = request.get("ragu") or {"id": "", "seed": 0, "guidance": {"enabled": False}}
            history = tuple(map(self._observation, ours.get("history", ())))
            seen = replace(self._observation(request), history=history)
            routes = Routes(**ours["routes"]) if ours.get("routes") else None
            sampler = self._sampler(str(ours["id"]), int(ours["seed"]), ours["guidance"])
        except (TypeError, ValueError, KeyError, AttributeError, OverflowError) as error:
            raise InputError(f"the request's ragu key is wrong: {one_line(error)}") from error
        try:
            rows = sampler.sample(seen, routes, bool(ours.get("corrected")))[: MAX_ROWS - 1]
        except (GaveUpError, TimedOutError) as error:
            return {key: str(error) for key, kind in FAILURES.items() if isinstance(error, kind)}
        progress = asdict(sampler.progress) if sampler.progress else None
        return {"actions": rows, "chosen": sampler.chosen, "progress": progress}

    def _answer_for_tool(self, request: dict[str, Any]) -> dict[str, Any]:
        """The free tool's joints mean nothing to a client, so it gets the policy's own numbers."""
        seen = read_request(self._codec, request, self._policy.cameras)
        rows = self._sampler("", 0, {"enabled": False}).sample(seen, None, False)
        return {"actions": self._codec.actions(rows, seen.joints)}

    def _observation(self, request: dict[str, Any]) -> Observation:
        ours = request.get("ragu") or {}
        return replace(
            from_openpi(self._joints, request, self._policy.cameras),
            stamp_ns=int(ours.get("stamp_ns", 0)),
            objects=np.asarray(ours.get("objects", ()), float).reshape(-1, 3),
            commanded=self._joint_vector(ours, "commanded"),
            correction=self._joint_vector(ours, "correction"),
            interrupted=bool(ours.get("interrupted")),
        )

    def _joint_vector(self, ours: dict[str, Any], key: str) -> Floats | None:
        if ours.get(key) is None:
            return None
        vector = np.asarray(ours[key], float)
        if vector.shape != self._robot.home.shape or not np.isfinite(vector).all():
            raise ValueError(f"{key} must be {len(self._robot.home)} finite numbers")
        return vector

    def _sampler(self, episode: str, seed: int, guidance: object) -> LocalSampler:
        sampler = self._samplers.pop(episode, None)
        if not sampler:
            settings = checked(GuidanceSettings, guidance, "guidance")
            sampler = LocalSampler(
                self._robot, self._policy, settings, self._period_s, self._baselines
            )
            sampler.start(seed)
        self._samplers = dict([*self._samplers.items(), (episode, sampler)][-_EPISODES_KEPT:])
        return sampler
