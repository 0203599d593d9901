"""The policy node's side of the link, to `ragu serve` or to a stock openpi server."""

import uuid
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from ragu_core.arrays import Floats
from ragu_core.errors import InputError
from ragu_core.guidance.progress import Progress
from ragu_core.policies.actions.codec import ActionCodec
from ragu_core.policies.actions.space import ActionSpace
from ragu_core.policies.interface import Guide, Observation, blank_observation
from ragu_core.policies.openpi_format import letterboxed, openpi_cameras, to_openpi
from ragu_core.retrieval.routes import Routes
from ragu_core.robot.description import Robot
from ragu_core.sampler import LocalSampler
from ragu_core.serving import wire
from ragu_core.serving.link import Link
from ragu_core.settings import PolicySettings, Settings
from ragu_core.tasks.failures import FAILURES

_WARM_UP_TIMEOUT_S = 180.0


class StockPolicy:
    """A stock openpi server. Guidance corrects its output, since its denoising is out of reach."""

    needs_objects, history = False, 0

    def __init__(self, link: Link, robot: Robot, settings: PolicySettings) -> None:
        self._link = link
        self.codec = ActionCodec(settings.action_space(), robot, settings.rate_hz)
        self._cameras = openpi_cameras(self.codec, settings)
        self.cameras = tuple(dict.fromkeys(self._cameras.values()))
        # JAX compiles on the first request, which takes far longer than a chunk may.
        blank = blank_observation(robot.home, self.cameras)
        link.ask(to_openpi(self.codec, blank, self._cameras), _WARM_UP_TIMEOUT_S)

    def sample(
        self, observation: Observation, rng: np.random.Generator, guide: Guide | None = None
    ) -> Floats:
        images = {name: letterboxed(observation.images[name]) for name in self.cameras}
        request = to_openpi(self.codec, replace(observation, images=images), self._cameras)
        actions = _actions(self._link.ask(request), self._link)
        return self.codec.joints(actions, observation.joints, guide)


class RemoteSampler:
    """Asks a server for each chunk. Making one waits until the server answers at full speed.

    `ragu serve` does the guiding itself. A stock server's chunks are guided here.
    """

    def __init__(self, robot: Robot, settings: Settings) -> None:
        self._guidance, policy = settings.guidance, settings.policy
        self._link = link = Link(policy.server, policy.server_timeout_s)
        # Our server has already turned its policy's numbers into joint vectors.
        self._codec = ActionCodec(ActionSpace(), robot)
        self._stock: LocalSampler | None = None
        if link.about:
            self._check_server(robot, policy)
            self.cameras = tuple(link.about["cameras"])
        else:
            stock = StockPolicy(link, robot, policy)
            self._stock = LocalSampler(robot, stock, settings.guidance, stock.codec.period_s)
            self.cameras = stock.cameras
        self.needs_objects = bool(link.about.get("needs_objects"))
        self.history = int(link.about.get("history", 0))
        self.start(seed=0)

    def start(self, seed: int) -> None:
        self._episode = {"id": uuid.uuid4().hex, "seed": seed}
        self.chosen: int | None = None
        self.progress: Progress | None = None
        if self._stock:
            self._stock.start(seed)

    def sample(self, observation: Observation, routes: Routes | None, corrected: bool) -> Floats:
        if self._stock:
            rows = self._stock.sample(observation, routes, corrected)
            self.chosen, self.progress = self._stock.chosen, self._stock.progress
            return rows
        request = self._request(observation)
        request["ragu"] |= {
            **self._episode,
            "history": [self._request(earlier) for earlier in observation.history],
            "corrected": corrected,
            "guidance": self._guidance.model_dump(),
            "routes": asdict(routes) if routes else None,
        }
        reply = self._link.ask(request)
        for key, failure in FAILURES.items():
            if key in reply:
                raise failure(str(reply[key])[:300])
        try:
            self.progress = Progress(**reply["progress"]) if reply.get("progress") else None
        except TypeError as error:
            raise InputError(f"the reply from {self._link.address} has a wrong progress") from error
        chosen = reply.get("chosen")
        self.chosen = chosen if isinstance(chosen, int) else None
        return self._codec.joints(_actions(reply, self._link), observation.joints)

    def close(self) -> None:
        self._link.close()

    def _request(self, seen: Observation) -> dict[str, Any]:
        cameras = {name: name for name in self.cameras}
        ours = {
            "stamp_ns": seen.stamp_ns,
            "objects": seen.objects,
            "commanded": seen.commanded,
            "correction": seen.correction,
            "interrupted": seen.interrupted,
        }
        return {**to_openpi(self._codec, replace(seen, state=None), cameras), "ragu": ours}

    def _check_server(self, robot: Robot, policy: PolicySettings) -> None:
        about = self._link.about
        expected = {
            "version": wire.VERSION,
            "joint_names": list(robot.joint_names),
            "period_s": policy.period_s(robot.period_s),
        }
        if policy.space:
            space = policy.action_space().model_dump(mode="json", exclude={"name", "version"})
            about = about.get("space", {}) | about
            expected |= space
        elif policy.actions != "unstated" and "actions" in about:
            expected["actions"] = policy.actions
        for key, value in expected.items():
            if about.get(key) != value:
                self.close()
                raise InputError(f"{self._link.address} has {key} {about.get(key)}, not {value}")


def _actions(reply: dict[str, Any], link: Link) -> Floats:
    actions = reply.get("actions")
    if not isinstance(actions, np.ndarray):
        raise InputError(f"the reply from {link.address} has no array of actions")
    return actions.astype(float)
