"""The cameras' pictures for the page, with what perception found drawn on them."""

import base64
from collections.abc import Iterator
from functools import partial

import cv2
import numpy as np
from ragu import msg
from rclpy.serialization import deserialize_message

from ragu_core.arrays import Pixels
from ragu_core.perception.camera import RgbdFrame
from ragu_core.perception.drawing import COLOURS
from ragu_nodes import images, messages, topics
from ragu_nodes.node import RaguNode
from ragu_nodes.topics import Topic

_WIDTH_PX = 400


class Cameras:
    """Frames are kept as they came, and only those that get shown are decoded."""

    def __init__(self, node: RaguNode) -> None:
        self._node, self._found = node, msg.Detections()
        self._topics: dict[str, Topic] = {}
        self._unshown: dict[str, bytes] = {}
        node.listen(topics.DETECTIONS, partial(setattr, self, "_found"))

    @property
    def has_found(self) -> bool:
        """Whether perception has found the objects of this episode."""
        return bool(self._found.episode == self._node.episode.id)

    def news(self) -> Iterator[tuple[str, Pixels, RgbdFrame | None]]:
        self._discover()
        while self._unshown:
            camera, data = self._unshown.popitem()
            message = deserialize_message(data, self._topics[camera].message)
            frame = images.to_rgbd(message) if isinstance(message, msg.RgbdFrame) else None
            pixels = frame.rgb if frame else images.to_rgb(message)
            scale = _WIDTH_PX / pixels.shape[1]
            shown = np.asarray(cv2.resize(pixels, None, fx=scale, fy=scale), np.uint8)
            if frame:
                self._mark(camera, shown, scale)
            yield camera, shown, frame

    def _discover(self) -> None:
        """Only what another node asks for, or the simulator would draw more for us alone."""
        node = self._node
        for name, _ in sorted(node.get_topic_names_and_types(), reverse=True):  # rgbd first
            camera = topics.camera_of(name)
            if camera and camera not in self._topics and self._is_used(camera, name):
                topic = topics.rgbd(camera) if name.endswith("rgbd") else topics.image(camera)
                self._topics[camera] = topic
                topic.subscribe(node, partial(self._unshown.__setitem__, camera), raw=True)

    def _is_used(self, camera: str, name: str) -> bool:
        settings = self._node.settings
        if settings.guidance.enabled and camera in settings.perception.camera_names():
            return name.endswith("rgbd")
        return name.endswith("image") and bool(settings.rig or self._node.count_subscribers(name))

    def _mark(self, camera: str, pixels: Pixels, scale: float) -> None:
        if not self.has_found:
            return
        found = self._found
        corners = messages.shaped(found.outlines, (sum(found.corners), 2), "a set of outlines")
        corners = np.clip(scale * np.nan_to_num(corners), -9999, 9999).astype(np.int32)
        outlines = np.split(corners, np.cumsum(found.corners, dtype=int)[:-1])
        entries = zip(found.cameras, found.names, outlines, strict=False)
        for index, (name, outline) in enumerate(e[1:] for e in entries if e[0] == camera):
            if not len(outline):
                continue
            colour, (left, top) = COLOURS[index % len(COLOURS)], outline.min(axis=0).tolist()
            cv2.polylines(pixels, [outline], True, colour, 1, cv2.LINE_AA)
            corner = left, max(top - 4, 12)
            for ink, width in (((0, 0, 0), 3), (colour, 1)):
                cv2.putText(pixels, name, corner, 0, 0.45, ink, width, cv2.LINE_AA)


def data_url(pixels: Pixels) -> str:
    _, jpeg = cv2.imencode(".jpg", cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR))
    return f"data:image/jpeg;base64,{base64.b64encode(jpeg.tobytes()).decode()}"
