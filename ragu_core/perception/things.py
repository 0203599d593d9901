"""The separate things in one frame, each outlined and measured when it is first asked for."""

from concurrent.futures import Executor
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ragu_core.arrays import Floats, Mask, Pixels
from ragu_core.perception.camera import RgbdFrame
from ragu_core.perception.cloud import Cloud, box_of, shrunk
from ragu_core.perception.lifting import REACH_M, Solid, solids
from ragu_core.perception.locator import Sighting
from ragu_core.perception.masking import paint_out
from ragu_core.perception.outlined import Shape, shape_of
from ragu_core.perception.segmenter import Segmenter
from ragu_core.robot.kinematics import Capsules

_LONGEST_PX = 1920
_FEWEST_PIXELS = 30
_UNDER_TABLE_M = 0.03
_HIGHEST_M = 0.8
_SAMPLES = 150


@dataclass(frozen=True, eq=False)
class Thing:
    """Something with an outline, and as yet no name."""

    mask: Mask
    """(H, W) as the cloud is."""
    wholeness: float
    """From 0 to 1: how sure the segmenter is that this is one whole object."""
    shape: Shape | None
    """None if it has too little depth."""

    @cached_property
    def size_m(self) -> float | None:
        """The diagonal of what is seen of it."""
        if not self.shape:
            return None
        low, high = np.quantile(self.shape.points, [0.03, 0.97], axis=0)
        return float(np.linalg.norm(high - low))

    def share_within(self, other: "Thing") -> float:
        return float((self.mask & other.mask).sum() / self.mask.sum())


class Things:
    """One frame. Pixels and boxes are the cloud's, except in a `Sighting`."""

    def __init__(
        self,
        frame: RgbdFrame,
        body: Capsules,
        table_height_m: float,
        segmenter: Segmenter,
        workers: Executor,
    ) -> None:
        self.rgb: Pixels = shrunk(frame.rgb, _LONGEST_PX)
        self._segmenter, self._encoded = segmenter, workers.submit(segmenter.encode, self.rgb)
        self.cloud = Cloud.of(frame, body, table_height_m)
        self._by_box: dict[bytes, Thing | None] = {}

    @cached_property
    def standing(self) -> list[Solid]:
        return solids(self.cloud.points, self.cloud.table_height_m)

    @cached_property
    def without_robot(self) -> Pixels:
        """The picture at the cloud's size, with the robot painted out."""
        return paint_out(shrunk(self.rgb, max(self.cloud.on_robot.shape)), self.cloud.on_robot)

    def outline(self, prompt: Floats) -> tuple[Mask, Floats]:
        return self._segmenter.outline(self._encoded.result(), prompt, self.cloud.on_robot.shape)

    def in_box(self, box: Floats) -> Thing | None:
        """The one object that a box is round."""
        if (key := box.tobytes()) not in self._by_box:
            masks, scores = self.outline(box)
            mask, self._by_box[key] = masks[scores.argmax()], None
            if mask.sum() >= _FEWEST_PIXELS:
                self._by_box[key] = Thing(mask, float(scores.max()), shape_of(mask, self.cloud))
        return self._by_box[key]

    def is_on_the_table(self, box: Floats) -> bool:
        """Whether a box may hold an object in the arm's workspace, other than the robot."""
        cloud, inset = self.cloud, (box[2:] - box[:2]) / 4
        left, top, right, bottom = (box + np.array([*inset, *-inset])).round().astype(int)
        if right <= left or bottom <= top or cloud.on_robot[top:bottom, left:right].mean() > 0.7:
            return False
        points = cloud.points[top:bottom, left:right].reshape(-1, 3)
        if (has_depth := np.isfinite(points[:, 2])).mean() < 0.1:
            foot = np.array([[(box[0] + box[2]) / 2, box[3]]])
            return bool(np.linalg.norm(cloud.cast(foot, cloud.table_height_m)) < REACH_M)
        middle = np.median(points[has_depth], axis=0)
        height_m = middle[2] - cloud.table_height_m
        is_in_reach = np.linalg.norm(middle[:2]) < REACH_M
        return bool(is_in_reach and -_UNDER_TABLE_M < height_m < _HIGHEST_M)

    def sighting(self, camera: str, thing: Thing, score: float) -> Sighting:
        cloud, box, shape = self.cloud, box_of(thing.mask), thing.shape
        ray = cloud.calibration.ray(box.reshape(2, 2).mean(axis=0))
        if shape is None:
            return Sighting(camera, score, cloud.origin_m, ray, box / cloud.scale, mask=thing.mask)
        return Sighting(
            camera,
            score,
            cloud.origin_m,
            ray,
            box / cloud.scale,
            shape.points,
            cloud.measured[shape.kept][:: 1 + len(shape.points) // _SAMPLES],
            shape.middle_m,
            shape.top_m,
            shape.doubt_m,
            shape.rim_radius_m,
            thing.mask,
        )
