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
from ragu_nodes import images, messages, topics
from ragu_nodes.node import RaguNode
from ragu_nodes.topics import Topic

_WIDTH_PX = 400
_INK = (30, 230, 90)


class Cameras:
    """Frames are kept as they came, and only those that get shown are decoded."""

    def __init__(self, node: RaguNode) -> None:
        self._node, self._found = node, msg.Detections()
        self._topics: dict[str, Topic] = {}
        self._unshown: dict[str, bytes] = {}
        node.listen(topics.DETECTIONS, partial(setattr, self, "_found"))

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
        found = self._found
        if found.episode != self._node.episode.id:
            return
        boxes = messages.shaped(found.boxes, (len(found.names), 4), "a set of detections")
        for seen_by, name, score, box in zip(
            found.cameras, found.names, found.scores, boxes, strict=False
        ):
            if seen_by == camera:
                left, top, right, bottom = np.clip(scale * box, -9999, 9999).astype(int).tolist()
                cv2.rectangle(pixels, (left, top), (right, bottom), _INK, 1)
                cv2.putText(
                    pixels, f"{name} {score:.2f}", (left, top - 4), 0, 0.45, _INK, 1, cv2.LINE_AA
                )


def data_url(pixels: Pixels) -> str:
    _, jpeg = cv2.imencode(".jpg", cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR))
    return f"data:image/jpeg;base64,{base64.b64encode(jpeg.tobytes()).decode()}"
