"""Guiding the sampling of one chunk: select at the first denoising step, steer at every one."""

import numpy as np

from ragu_core.arrays import Floats
from ragu_core.guidance.kernels import descent, gradient_norms, match
from ragu_core.policies.interface import ActionMap, Velocity
from ragu_core.robot.chain import Chain, tool_paths
from ragu_core.settings import GuidanceSettings


class Steering:
    """A Guide along one of `paths` (K, P, 3), which all end at the same waypoint.

    `chosen` is the index of the path followed. If it is None, the first step selects it.
    """

    def __init__(
        self,
        chain: Chain,
        settings: GuidanceSettings,
        paths: Floats,
        tool_m: Floats,
        period_s: float,
        chosen: int | None = None,
    ) -> None:
        self._chain, self._settings = chain, settings
        self._paths, self._tool_m = np.ascontiguousarray(paths), np.ascontiguousarray(tool_m)
        self._step_m = settings.speed_m_s * period_s
        self.chosen = chosen

    def __call__(self, velocity: Velocity, action_map: ActionMap) -> Velocity:
        settings, scale = self._settings, action_map.scale
        gauss_newton = settings.step == "gauss-newton"
        strength = settings.weight * self._fade()
        candidates = match(self._paths, self._tool_m, self._step_m, len(scale))

        def guided(chunk: Floats, time: float) -> Floats:
            unguided = velocity(chunk, time)
            clean = action_map.joints(chunk + (1 - time) * unguided)
            positions, jacobians = tool_paths(self._chain, clean)
            if self.chosen is None:
                self.chosen = int(gradient_norms(positions, jacobians, scale, candidates).argmin())
            targets = candidates[self.chosen]
            step = descent(positions, jacobians, scale, targets, settings.tube_m, gauss_newton)
            # Over 1 - t, a change of velocity moves the clean estimate by the whole step.
            return unguided - (strength / (1 - time) if gauss_newton else strength) * step

        return guided

    def _fade(self) -> float:
        """The waypoint is only as good as the detector; up close, the policy sees better."""
        near_m, far_m = self._settings.fade_near_m, self._settings.fade_far_m
        if far_m <= near_m:
            return 1.0
        distance_m = float(np.linalg.norm(self._tool_m - self._paths[0, -1]))
        return min(max((distance_m - near_m) / (far_m - near_m), 0.0), 1.0)
