"""A LeRobot policy that is a checkpoint with ragu round it."""

import logging
import pkgutil
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import torch
from lerobot.policies.pretrained import PreTrainedPolicy

from ragu_core.arrays import Floats
from ragu_core.configuration import configure
from ragu_core.errors import InputError, one_line
from ragu_core.policies.lerobot_policy import LeRobotPolicy
from ragu_core.policies.loading import load_policy
from ragu_core.robot.description import load_robot
from ragu_core.settings import Settings
from ragu_runtime.lerobot.configuration_ragu import RaguConfig
from ragu_runtime.runtime import OWN_LOOP, Runtime

_OBJECT = "observation.objects."
# An environment is a simulator, with limits of its own.
_SIMULATED = {"control.limits": False, "control.max_jump_rad": 7.0}
_log = logging.getLogger(__name__)
# Under lerobot-eval, dtaidistance would report each comparison of paths.
logging.getLogger("be.kuleuven.dtai.distance").setLevel(logging.WARNING)


class RaguPolicy(PreTrainedPolicy):
    """One set of weights, and a Runtime for each environment in the batch."""

    config_class, name = RaguConfig, "ragu"

    def __init__(self, config: RaguConfig, **_: Any) -> None:
        super().__init__(config)
        if not config.checkpoint:
            raise InputError("name the policy that ragu is to wrap, as --policy.checkpoint=FOLDER")
        self._observe = _function(config.observe) if config.observe else None
        self._robot = load_robot(config.robot) if config.robot else None
        settings = _settings(config, {})
        self._policy = policy = load_policy(settings.policy, self._robot)
        if isinstance(policy, LeRobotPolicy):
            settings = _settings(config, _timing(policy, settings))
        self._settings = settings
        self.runtimes: list[Runtime] = []
        self.reset()

    def reset(self) -> None:
        self._step = 0
        self._reported: set[tuple[int, str]] = set()

    def select_action(self, batch: Mapping[str, Any], **_: Any) -> torch.Tensor:
        """(B, W) from observations as the environments give them, not normalised."""
        count = len(batch["task"])
        while len(self.runtimes) < count:
            self.runtimes.append(Runtime(self._policy, self._robot, self._settings, keeps=False))
        actions = [self._act(index, batch) for index in range(count)]
        self._step += 1
        return torch.tensor(np.array(actions), dtype=torch.float32)

    def _act(self, index: int, batch: Mapping[str, Any]) -> Floats:
        config, runtime, seen = self.config, self.runtimes[index], _observation(batch, index)
        if not self._step:
            seed = int(torch.randint(2**31, ()))  # from --seed
            runtime.reset(config.task or batch["task"][index], config.objects, seed)
        if self._observe:
            seen |= self._observe(seen, index, self._step) or {}
        if "objects" in seen:
            seen["objects"] = config.objects | dict(seen["objects"])
        words = seen.pop("feedback", "") or config.feedback.get(self._step, "")
        action = runtime.step(seen, words)
        if runtime.reply:
            _log.info("environment %d, step %d: %r: %s", index, self._step, words, runtime.reply)
        for news in (runtime.problem, f"{runtime.episode.outcome} {runtime.episode.cause}".strip()):
            if news and (index, news) not in self._reported:
                self._reported.add((index, news))
                _log.warning("environment %d, step %d: %s", index, self._step, news)
        return action

    def predict_action_chunk(self, batch: Mapping[str, Any], **_: Any) -> torch.Tensor:
        """(B, 1, W): words can change any later action."""
        return self.select_action(batch)[:, None]

    def forward(self, batch: Mapping[str, Any]) -> None:
        self.config.get_optimizer_preset()

    def get_optim_params(self) -> None:
        self.config.get_optimizer_preset()


def _settings(config: RaguConfig, timing: Mapping[str, Any]) -> Settings:
    file = Path(config.settings_file) if config.settings_file else None
    defaults = configure({**OWN_LOOP, **_SIMULATED, **timing})
    settings = configure(config.settings, file=file, over=defaults)
    return settings.updated({"policy.checkpoint": config.checkpoint})


def _timing(policy: LeRobotPolicy, settings: Settings) -> dict[str, Any]:
    """Unguided, it plans when LeRobot would. Guidance needs to look at least as often as usual."""
    own = policy._config
    replan_s = own.n_action_steps * policy.codec.period_s
    if settings.guidance.enabled:
        replan_s = min(replan_s, settings.policy.replan_s)
    timing: dict[str, Any] = {"policy.replan_s": replan_s}
    if (decay := getattr(own, "temporal_ensemble_coeff", None)) is not None:
        timing |= {"policy.ensemble": True, "policy.ensemble_decay": decay}
    return timing


def _observation(batch: Mapping[str, Any], index: int) -> dict[str, Any]:
    """One environment's, as arrays, with its images as (H, W, 3) bytes again."""
    seen, objects = {}, {}
    for key, values in batch.items():
        if not (key.startswith("observation.") and isinstance(values, torch.Tensor)):
            continue
        value = values[index].cpu()
        if key.startswith("observation.image") and value.ndim == 3:
            value = (255 * value).round().to(torch.uint8).permute(1, 2, 0)
        seen[key] = value.numpy()
        if key.startswith(_OBJECT):
            objects[key.removeprefix(_OBJECT)] = seen[key]
    return seen | {"objects": objects} if objects else seen


def _function(name: str) -> Callable[..., Mapping[str, Any] | None]:
    try:
        return pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        cause = one_line(error)
        raise InputError(f"--policy.observe must be MODULE:FUNCTION; {name!r}: {cause}") from error
