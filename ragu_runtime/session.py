"""A stock openpi client of `ragu serve` that asks for guidance, or gives feedback."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from ragu_core.errors import InputError
from ragu_core.policies.actions.codec import codec_of
from ragu_core.policies.interface import Policy
from ragu_core.robot.description import Robot
from ragu_core.serving.stock_request import read_request
from ragu_core.settings import Settings
from ragu_runtime.chunks import ChunkRuntime
from ragu_runtime.runtime import OWN_LOOP


class Session:
    """One client's episodes. Its state and actions are in the policy's own action space."""

    def __init__(self, robot: Robot, policy: Policy, settings: Settings) -> None:
        self._runtime = ChunkRuntime(policy, robot, settings.updated(OWN_LOOP))
        self._codec, self._cameras = codec_of(policy, robot), policy.cameras
        self._task: str | None = None
        self._next_episode: dict[str, Any] | None = None

    def answer(self, request: Mapping[str, Any]) -> dict[str, Any]:
        runtime, task = self._runtime, _key(request, "prompt", str, "")
        words, played = _key(request, "feedback", str, ""), _key(request, "played", int, None)
        observation = self._observation(request)
        observation["history"] = [*map(self._observation, _key(request, "history", list, []))]
        if _key(request, "reset", int, False) or task != self._task:
            self._task, self._next_episode = task, {"seed": _key(request, "seed", int, 0)}
        reply = None
        # As on the robot, only a resume clears a stop. So a new episode waits for one.
        if self._next_episode and runtime.episode.stopped and words:
            reply, words = runtime.say(words), ""
        if self._next_episode and "objects" in observation:
            self._next_episode["objects"] = observation["objects"]
        if self._next_episode and not runtime.episode.stopped:
            runtime.reset(task, **self._next_episode)
            self._next_episode = None
        actions = runtime.chunk(observation, played, words)
        reply, episode, progress = reply or runtime.reply, runtime.episode, runtime.progress
        return {
            "actions": actions,
            "reply": reply and {**asdict(reply), "kind": reply.kind.value, "text": str(reply)},
            "problem": runtime.problem,
            "stopped": episode.stopped,
            "outcome": episode.outcome,
            "cause": episode.cause or episode.fault,
            "progress": progress and asdict(progress),
        }

    def _observation(self, request: object) -> dict[str, Any]:
        if not isinstance(request, Mapping):
            raise InputError("each item of the request's history must be a map, like the request")
        seen = read_request(self._codec, request, self._cameras)
        keys = ("objects", "candidates", "environment_state")
        given = {key: request[key] for key in keys if request.get(key) is not None}
        return {"state": seen.state, "images": seen.images, **given}


def _key(request: Mapping[str, Any], key: str, kind: type, default: Any) -> Any:
    value = request.get(key)
    if value is not None and not isinstance(value, kind):
        raise InputError(f"the request's {key} is {type(value).__name__}; expected {kind.__name__}")
    return default if value is None else value
