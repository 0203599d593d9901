"""The page's 3D view."""

from typing import Any

import numpy as np
import trimesh

from ragu_core.arrays import Floats
from ragu_core.perception.camera import RgbdFrame
from ragu_core.perception.masking import robot_mask
from ragu_core.robot.description import Robot
from ragu_core.robot.kinematics import Kinematics
from ragu_tools.console.picture import BODY, Picture, cylinders

_CLOUD_STEP_PX, _CLOUD_REACH_M = 4, 0.55
_OBJECT_RGB = (200, 40, 60)


class Scene:
    """It opens from where the operator stands, so that its left is the left of `too left`."""

    def __init__(self, server: Any, robot: Robot, first: Picture) -> None:
        self._scene, self._kinematics = server.scene, Kinematics(robot)
        tools = [self._kinematics.tool_position(robot.home, arm) for arm in range(len(robot.arms))]
        self._centre = np.append(np.mean(tools, axis=0)[:2], robot.table_height_m)
        server.initial_camera.look_at = self._centre + np.array([0, 0, 0.2])
        server.initial_camera.position = self._centre + robot.base_from_operator @ [
            -1.1,
            -0.25,
            0.75,
        ]
        server.initial_camera.fov = 0.9
        # Plain lights, since a robot's computer may draw in software.
        self._scene.configure_environment_map(None)
        self._scene.configure_default_lights(cast_shadow=False)
        self._scene.add_light_ambient("/light", intensity=1.2)
        self._scene.add_grid("/table", 1.6, 1.6, cell_size=0.1, position=self._centre)
        self._objects: Floats = np.empty((0, 3))
        self._has_depth = False
        self._lines: dict[str, tuple[np.ndarray, Any]] = {}
        self._cylinders = self._batch(
            "/links", trimesh.creation.cylinder(1, 1, sections=20), len(first.body.radii)
        )
        self._spheres = self._batch(
            "/ends", trimesh.creation.icosphere(2), 2 * len(first.body.radii)
        )
        self.show(first)

    def show(self, picture: Picture) -> None:
        body = picture.body
        centres, turns, lengths = cylinders(body)
        self._cylinders.batched_positions, self._cylinders.batched_wxyzs = centres, turns
        self._cylinders.batched_scales = np.column_stack([body.radii, body.radii, lengths + 1e-4])
        self._spheres.batched_positions = np.vstack([body.starts, body.ends])
        self._spheres.batched_scales = np.tile(body.radii, 2)
        for lines in picture.lines:
            shown, handle = self._lines.pop(lines.name, (np.empty(0), None))
            if not len(lines.segments):
                if handle:
                    handle.remove()
                continue
            if not np.array_equal(shown, lines.segments):
                handle = self._scene.add_line_segments(
                    f"/{lines.name}", lines.segments, lines.colour, thickness=lines.width_m
                )
            self._lines[lines.name] = lines.segments, handle

    def show_objects(self, positions: Floats) -> None:
        """A dot for each object (N, 3), where no depth camera shows the objects themselves."""
        positions = positions[:0] if self._has_depth else positions
        if not np.array_equal(positions, self._objects):
            self._objects = positions
            self._scene.add_point_cloud(
                "/objects", positions, _OBJECT_RGB, point_size=0.04, point_shape="rounded"
            )

    def show_depth(self, camera: str, frame: RgbdFrame, joints: Floats) -> None:
        """All but the robot, which would trail behind its own drawing."""
        if frame.depth_m is None:
            return
        self._has_depth = True
        every = np.s_[::_CLOUD_STEP_PX, ::_CLOUD_STEP_PX]
        points = frame.calibration.unproject(frame.depth_m)
        shown = ~robot_mask(points, self._kinematics.capsules(joints))[every]
        shown &= np.abs(points[every] - self._centre).max(axis=-1) < _CLOUD_REACH_M
        self._scene.add_point_cloud(
            f"/seen/{camera}", points[every][shown], frame.rgb[every][shown], point_size=0.006
        )

    def _batch(self, name: str, mesh: trimesh.Trimesh, count: int) -> Any:
        return self._scene.add_batched_meshes_simple(
            name,
            mesh.vertices,
            mesh.faces,
            np.tile([1.0, 0, 0, 0], (count, 1)),
            np.zeros((count, 3)),
            batched_colors=BODY,
            lod="off",
        )
