"""Real cameras' own topics in; the policy's images and perception's calibrated frames out."""

from collections import deque
from functools import partial
from typing import Any

from sensor_msgs.msg import CameraInfo, CompressedImage, Image

from ragu_core.errors import InputError, RaguError
from ragu_core.observing import Observer
from ragu_core.perception.camera import Calibration
from ragu_core.perception.rig import CameraEntry, Mount, load_rig, undistorted
from ragu_nodes import images, messages, topics
from ragu_nodes.node import RaguNode
from ragu_nodes.topics import Topic

_FRAME_S = 0.5
_PAIRED_WITHIN_NS = 20_000_000
_SILENT_NS = 2 * 10**9


class CamerasNode(RaguNode):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._observer = Observer((), self.settings.policy.image_timeout_s)
        self.feed(self._observer)
        self._heard: dict[str, deque[Any]] = {}
        for camera, (entry, mount) in load_rig(self.settings.rig, self.robot).items():
            publisher = topics.image(camera).publisher(self)
            self._hear(entry.color, partial(self._pass_on, publisher))
            if entry.depth:
                self._hear(entry.depth)
            if entry.info and mount:
                self._hear(entry.info, kind=CameraInfo)
                frames = topics.rgbd(camera).publisher(self)
                self.create_timer(
                    _FRAME_S, self.guarded(partial(self._publish_frame, frames, entry, mount))
                )

    def _hear(self, name: str, then: Any = None, kind: Any = None) -> None:
        recent = self._heard[name] = deque(maxlen=5)

        def receive(message: Any) -> None:
            recent.append(message)
            if then:
                then(message)

        is_compressed = name.endswith(("/compressed", "/compressedDepth"))
        self.listen(Topic(name, kind or (CompressedImage if is_compressed else Image)), receive)

    def _pass_on(self, publisher: Any, message: Any) -> None:
        """The policy gets its images as the lens makes them, which is how it was trained."""
        if publisher.get_subscription_count():
            publisher.publish(
                images.from_image(messages.stamp_of(message.header), images.to_rgb(message))
            )

    def _publish_frame(self, publisher: Any, entry: CameraEntry, mount: Mount) -> None:
        colours, infos = self._recent(entry.color), self._recent(entry.info)
        colour, depth, info = colours[-1], None, infos[-1]
        if entry.depth:
            pairs = [(c, d) for c in colours for d in self._recent(entry.depth)]
            paired = [
                pair
                for pair in pairs
                if abs(_stamp(pair[0]) - _stamp(pair[1])) <= _PAIRED_WITHIN_NS
            ]
            if not paired:
                raise RaguError(f"{entry.color} and {entry.depth} are not in step")
            colour, depth = paired[-1]
        rgb, stamp_ns = images.to_rgb(colour), _stamp(colour)
        if rgb.shape[:2] != (info.height, info.width):
            raise InputError(f"{entry.info} is for images of another size than {entry.color}")
        joints = self._observer.joints_at(stamp_ns) if mount.moves else self.robot.home
        calibration = Calibration(
            info.k.reshape(3, 3), mount.base_from_camera(colour.header.frame_id, joints)
        )
        depth_m = images.to_depth(depth) if depth else None
        frame = undistorted(rgb, depth_m, calibration, info.distortion_model, tuple(info.d))
        publisher.publish(images.from_rgbd(stamp_ns, frame))

    def _recent(self, name: str | None) -> deque[Any]:
        recent = self._heard[name or ""]
        if not recent or abs(self.now_ns() - _stamp(recent[-1])) > _SILENT_NS:
            raise RaguError(f"nothing recent on {name}")
        return recent


def _stamp(message: Any) -> int:
    return messages.stamp_of(message.header)
