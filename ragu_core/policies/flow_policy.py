"""The bundled flow-matching policy: its weights file, and sampling from it."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import torch

from ragu_core.arrays import Floats
from ragu_core.errors import InputError
from ragu_core.policies.actions.space import ActionSpace
from ragu_core.policies.camera_encoder import shrink
from ragu_core.policies.camera_names import camera_names
from ragu_core.policies.flow_network import FlowNetwork, FlowShape
from ragu_core.policies.interface import (
    ActionMap,
    Guide,
    Observation,
    Velocity,
    guided_flow,
    integrate,
    joint_hook,
)
from ragu_core.robot.description import Robot
from ragu_core.settings import PolicySettings
from ragu_core.tensor_file import TensorFormat
from ragu_core.weights import read_weights, write_weights

_FORMAT = TensorFormat("flow-policy", 2, FlowShape, oldest=1)


class FlowPolicy:
    """A policy from `ragu train policy`. Its file says what its numbers mean."""

    needs_objects, history = False, 0

    def __init__(self, network: FlowNetwork, cameras: Mapping[str, str] | None = None) -> None:
        """`cameras` gives our camera for each of the network's, if the names differ."""
        self._network = network.eval()
        self._cameras = [cameras[key] if cameras else key for key in network.shape.cameras]

    @property
    def cameras(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self._cameras))

    @torch.inference_mode()
    def sample(
        self, observation: Observation, rng: np.random.Generator, guide: Guide | None = None
    ) -> Floats:
        network, shape = self._network, self._network.shape
        images = np.stack([shrink(observation.images[c], shape.image_px) for c in self._cameras])
        joints = torch.tensor(observation.joints, dtype=torch.float32)
        words = torch.from_numpy(shape.bag_of(observation.instruction)).float()
        context, _ = network.context(torch.from_numpy(images)[None], joints[None], words[None])
        action_map = ActionMap(
            offset=(network.action_mean + network.is_relative * joints).double().numpy(),
            scale=network.action_std.double().numpy(),
        )

        def unguided(chunk: Floats, time: float) -> Floats:
            noisy = torch.from_numpy(chunk).float()[None]
            clean = network.clean(context, noisy, torch.tensor([[time]]))[0].numpy()
            return (clean - chunk) / (1 - time)

        velocity: Velocity = (
            guided_flow(unguided, joint_hook(guide, action_map)) if guide else unguided
        )
        noise = rng.standard_normal(action_map.scale.shape)
        return action_map.joints(integrate(velocity, noise, shape.steps))

    def save(self, path: Path) -> None:
        write_weights(_FORMAT, path, self._network.shape, self._network)

    @classmethod
    def load(cls, path: Path, robot: Robot, settings: PolicySettings) -> "FlowPolicy":
        space = settings.action_space()
        if (space.state, space.action) != (ActionSpace().state, ActionSpace().action):
            raise InputError(
                f"{path} gives absolute actions and an open-high gripper; leave policy.space, "
                "policy.actions and policy.gripper unset"
            )
        network = read_weights(_FORMAT, path, FlowNetwork)
        shape = network.shape
        if shape.joint_names != robot.joint_names or not np.isclose(shape.period_s, robot.period_s):
            raise InputError(
                f"{path} was trained for {', '.join(shape.joint_names)} at {1 / shape.period_s:g} "
                f"Hz, but {robot.name} has {', '.join(robot.joint_names)} at "
                f"{1 / robot.period_s:g} Hz"
            )
        return cls(network, camera_names(settings, shape.cameras))
