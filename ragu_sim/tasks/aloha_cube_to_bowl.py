"""gym-aloha's cube scene, with a bowl and an external camera added: a task for a flow policy."""

from typing import ClassVar

import mujoco
import numpy as np

from ragu_core.arrays import Floats
from ragu_sim.tasks.either_arm import EitherArmTask
from ragu_sim.tasks.either_arm_expert import ExpertSettings
from ragu_sim.worlds.aloha import AlohaWorld
from ragu_sim.worlds.dishes import BOWL_M, add_bowl

# For the right arm, and mirrored for the left.
_CUBE_M = np.array([[0.05, 0.36], [0.18, 0.64]])
_BOWL_M = np.array([[-0.02, 0.35], [0.16, 0.65]])
_MIN_SEPARATION_M = 0.19


class CubeToBowl(EitherArmTask):
    """Put a cube in a bowl, with whichever of ALOHA's arms is on the cube's side."""

    thing, destination = "box", "bowl"
    labels: ClassVar = {"cube": "box", "bowl": "bowl"}
    wrist_cameras = ("left_wrist", "right_wrist")
    cameras = ("external", *wrist_cameras)
    expert_settings = ExpertSettings(approach_axis=0, grasped_opening=0.8, opening_per_s=1.25)
    rest_height_m, release_height_m, within_m = 0.02, BOWL_M[1] + 0.035, BOWL_M
    centre_m = np.array([0.0, 0.5, 0.0])
    camera_azimuth_rad, camera_range_and_height_m = -np.pi / 4, (0.55, 0.62)
    operator_m = np.array([0.0, -0.15, 0.55])

    def __init__(self, detailed: bool = False) -> None:
        self.world = AlohaWorld("transfer_cube", detailed, _add_objects)
        super().__init__()

    def _draw_places(self, rng: np.random.Generator, arm: int) -> tuple[Floats, Floats]:
        while True:
            cube, bowl = rng.uniform(*_CUBE_M), rng.uniform(*_BOWL_M)
            if np.linalg.norm(cube - bowl) > _MIN_SEPARATION_M:
                mirror = np.array([1 if arm else -1, 1])
                return cube * mirror, bowl * mirror


def _add_objects(spec: mujoco.MjSpec) -> None:
    for key in list(spec.keys):
        spec.delete(key)
    add_bowl(spec)
    # This scene takes no masses from shapes.
    bowl = spec.body("bowl")
    bowl.explicitinertial, bowl.mass, bowl.inertia, bowl.ipos = True, 0.4, [1e-3] * 3, [0, 0, 0.01]
    spec.worldbody.add_camera(name="external", fovy=45)
    operator = spec.camera("operator")
    operator.mode, operator.fovy = mujoco.mjtCamLight.mjCAMLIGHT_FIXED, 55
