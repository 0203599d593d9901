"""Simulated cameras, with the errors of real ones."""

from collections.abc import Mapping
from functools import cache

import cv2
import mujoco
import numpy as np
import pinocchio as pin

from ragu_core.arrays import Floats, Pixels
from ragu_core.errors import RaguError, one_line
from ragu_core.perception.camera import Calibration, RgbdFrame

POLICY_IMAGE_SIZE = (128, 128)
RGBD_SIZE = (640, 480)

# Standard deviations, of the order of a RealSense D435 after a hand-eye calibration.
DEPTH_NOISE_AT_1M_M = 0.003
DEPTH_HOLE_SHARE = 0.02
CALIBRATION_SHIFT_M = 0.004
CALIBRATION_TURN_RAD = np.radians(0.3)

_BOX_STRIDE_PX, _MIN_BOX_PIXELS = 2, 10
_MUJOCO_FROM_OPTICAL = np.diag([1.0, -1.0, -1.0])


@cache
def _noise_tables() -> tuple[np.ndarray, np.ndarray]:
    """Depth noise and holes, drawn once: shifting them for each frame is 20 times faster."""
    rng, shape = np.random.default_rng(0), RGBD_SIZE[::-1]
    return rng.standard_normal(shape, np.float32), rng.random(shape) >= DEPTH_HOLE_SHARE


class Cameras:
    """Renders one model's cameras, at any size, through one OpenGL context."""

    def __init__(self, model: mujoco.MjModel, data: mujoco.MjData) -> None:
        self._model, self._data = model, data
        try:
            self._gl = mujoco.GLContext(*RGBD_SIZE)
            self._gl.make_current()
            self._context = mujoco.MjrContext(model, mujoco.mjtFontScale.mjFONTSCALE_50)
        except Exception as error:  # each OpenGL back end raises its own types
            raise RaguError(
                f"cannot start OpenGL ({one_line(error)}); on Debian or Ubuntu, install "
                "libegl1 libegl-mesa0 libgl1-mesa-dri"
            ) from error
        mujoco.mjr_setBuffer(mujoco.mjtFramebuffer.mjFB_OFFSCREEN, self._context)
        self._scene = mujoco.MjvScene(model, maxgeom=500)
        self._option = mujoco.MjvOption()
        self._view = mujoco.MjvCamera()
        self._view.type = mujoco.mjtCamera.mjCAMERA_FIXED
        self.reset(np.random.default_rng(0))

    def close(self) -> None:
        """Free the OpenGL objects while their own context is the current one."""
        self._gl.make_current()
        self._context.free()
        self._gl.free()

    def reset(self, rng: np.random.Generator) -> None:
        """Draw each camera's calibration error, and the seed of the depth noise."""
        self._true_from_believed = [
            pin.SE3(
                pin.exp3(rng.normal(0, CALIBRATION_TURN_RAD, 3)),
                rng.normal(0, CALIBRATION_SHIFT_M, 3),
            )
            for _ in range(self._model.ncam)
        ]
        self._seed = int(rng.integers(2**32))

    def aim(self, name: str, position_m: Floats, target_m: Floats) -> None:
        """Put a fixed camera at a point, upright and looking at another."""
        back = (position_m - target_m) / np.linalg.norm(position_m - target_m)
        right = np.cross([0.0, 0.0, 1.0], back)
        right /= np.linalg.norm(right)
        camera = self._model.camera(name)
        camera.pos = position_m
        mujoco.mju_mat2Quat(camera.quat, np.stack([right, np.cross(back, right), back], 1).ravel())

    def rgb(self, name: str, size: tuple[int, int] = POLICY_IMAGE_SIZE) -> Pixels:
        """(H, W, 3); `size` is width, height."""
        return self._render(name, size, depth=None)

    def rgbd(self, name: str) -> RgbdFrame:
        """What a depth camera and its calibration would report, errors included."""
        buffer = np.empty(RGBD_SIZE[::-1], np.float32)
        rgb = self._render(name, RGBD_SIZE, buffer)
        near = float(self._model.vis.map.znear * self._model.stat.extent)
        far = float(self._model.vis.map.zfar * self._model.stat.extent)
        depth = near / (1 - buffer[::-1] * (1 - near / far))
        # The same at the same moment, however many frames were taken before.
        rng = np.random.default_rng([self._seed, round(1e3 * self._data.time), *name.encode()])
        noise, holes = (np.roll(table, rng.integers(table.size)) for table in _noise_tables())
        depth += DEPTH_NOISE_AT_1M_M * depth**2 * noise
        depth *= holes
        true = self.true_calibration(name, RGBD_SIZE)
        believed = (
            true.base_from_camera
            @ self._true_from_believed[self._model.camera(name).id].homogeneous
        )
        return RgbdFrame(rgb, depth.astype(np.float32), Calibration(true.intrinsics, believed))

    def true_boxes(self, name: str, bodies: Mapping[str, str]) -> dict[str, Floats | None]:
        """The box round what a depth camera sees of each body and its children, with no error."""
        flags = [mujoco.mjtRndFlag.mjRND_SEGMENT.value, mujoco.mjtRndFlag.mjRND_IDCOLOR.value]
        size = RGBD_SIZE[0] // _BOX_STRIDE_PX, RGBD_SIZE[1] // _BOX_STRIDE_PX
        self._scene.flags[flags] = 1
        colours = self._render(name, size, depth=None)
        self._scene.flags[flags] = 0
        drawn = colours[..., 0] + 256 * colours[..., 1].astype(np.uint16)
        owners = np.zeros(self._scene.ngeom + 1, int)
        for geom in self._scene.geoms[: self._scene.ngeom]:
            if geom.objtype == mujoco.mjtObj.mjOBJ_GEOM.value:
                owners[geom.segid + 1] = self._model.geom_bodyid[geom.objid]
        boxes: dict[str, Floats | None] = {}
        for label, body in bodies.items():
            family = np.arange(self._model.nbody) == self._model.body(body).id
            for child, parent in enumerate(self._model.body_parentid):
                family[child] |= family[parent]
            seen = family[owners].take(drawn, mode="clip").view(np.uint8)
            left, top, width, height = cv2.boundingRect(seen)
            box = _BOX_STRIDE_PX * np.array([left, top, left + width, top + height], float)
            boxes[label] = box if np.count_nonzero(seen) >= _MIN_BOX_PIXELS else None
        return boxes

    def true_calibration(self, name: str, size: tuple[int, int]) -> Calibration:
        """With no error: for drawing and scoring only."""
        width, height = size
        focal = height / 2 / np.tan(np.radians(self._model.camera(name).fovy[0]) / 2)
        pose = self._data.camera(name)
        return Calibration(
            np.array([[focal, 0, (width - 1) / 2], [0, focal, (height - 1) / 2], [0, 0, 1]]),
            pin.SE3(pose.xmat.reshape(3, 3) @ _MUJOCO_FROM_OPTICAL, pose.xpos.copy()).homogeneous,
        )

    def _render(self, name: str, size: tuple[int, int], depth: Floats | None) -> Pixels:
        self._gl.make_current()
        self._view.fixedcamid = self._model.camera(name).id
        everything = mujoco.mjtCatBit.mjCAT_ALL
        mujoco.mjv_updateScene(
            self._model, self._data, self._option, None, self._view, everything, self._scene
        )
        viewport = mujoco.MjrRect(0, 0, *size)
        mujoco.mjr_render(viewport, self._scene, self._context)
        rgb = np.empty((size[1], size[0], 3), np.uint8)
        mujoco.mjr_readPixels(rgb, depth, viewport, self._context)
        return rgb[::-1].copy()
