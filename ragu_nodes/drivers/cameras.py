"""Real cameras' own topics in; the policy's images and perception's calibrated frames out."""

from collections.abc import Callable
from functools import partial
from typing import Any

from rclpy.qos import ReliabilityPolicy
from sensor_msgs.msg import CameraInfo

from ragu_core.errors import RaguError
from ragu_core.perception.mount import Mount
from ragu_core.perception.rig import CameraEntry, load_rig
from ragu_nodes import images, messages, topics
from ragu_nodes.drivers.pairing import pairing
from ragu_nodes.node import RaguNode
from ragu_nodes.static_frames import follow_static_frames
from ragu_nodes.topics import Topic
from ragu_runtime.observing import Observer

_FRAME_S = 0.5
_DISCOVERY_S = 0.2
_SILENT_NS = 2 * 10**9


class CamerasNode(RaguNode):
    """Listens to the cameras of the rig file, and publishes them under ragu's own names."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._observer = Observer((), self.settings.policy.image_timeout_s)
        self.feed(self._observer.sources, self._observer.add)
        self._listeners: dict[str, tuple[Any, list[Callable[[Any], None]]]] = {}
        self._subscribed: dict[str, tuple[bool, Any]] = {}
        self._heard_ns: dict[str, int] = {}
        self._sets: dict[str, tuple[Any, ...]] = {}
        rig = load_rig(self.settings.rig, self.robot, self.settings.driver.file)
        follow_static_frames(self, [mount for _, mount in rig.values() if mount])
        for camera, (entry, mount) in rig.items():
            self._hear(entry.color, partial(self._pass_on, topics.image(camera).publisher(self)))
            if not mount:
                continue
            inlets = pairing(len(entry.topics), partial(self._keep, camera))
            for topic, inlet in zip(entry.topics, inlets, strict=True):
                self._hear(topic, inlet, CameraInfo if topic == entry.info else None)
            publish = partial(
                self._publish, topics.rgbd(camera).publisher(self), camera, entry, mount
            )
            self.create_timer(_FRAME_S, self.guarded(publish))
        self._subscribe()
        self.create_timer(_DISCOVERY_S, self._subscribe)

    def _hear(self, name: str, then: Callable[[Any], None], kind: Any = None) -> None:
        kind = kind or images.kind_on(name)
        self._listeners.setdefault(name, (kind, []))[1].append(then)

    def _subscribe(self) -> None:
        """Reliably, so that no frame is lost, unless the camera offers only best effort."""
        for name, (kind, _) in self._listeners.items():
            offers = [
                info.qos_profile.reliability for info in self.get_publishers_info_by_topic(name)
            ]
            lossy = ReliabilityPolicy.BEST_EFFORT in offers
            was_lossy, subscription = self._subscribed.get(name, (None, None))
            if lossy != was_lossy:
                if subscription:
                    self.destroy_subscription(subscription)
                receive = self.guarded(partial(self._receive, name))
                topic = Topic(name, kind, depth=2, lossy=lossy)
                self._subscribed[name] = lossy, topic.subscribe(self, receive)

    def _receive(self, name: str, message: Any) -> None:
        self._heard_ns[name] = messages.stamp_of(message.header)
        for then in self._listeners[name][1]:
            then(message)

    def _keep(self, camera: str, *matched: Any) -> None:
        self._sets[camera] = matched

    def _pass_on(self, publisher: Any, message: Any) -> None:
        """The policy gets its images as the lens makes them, which is how it was trained."""
        if publisher.get_subscription_count():
            publisher.publish(
                images.from_image(messages.stamp_of(message.header), images.to_rgb(message))
            )

    def _publish(self, publisher: Any, camera: str, entry: CameraEntry, mount: Mount) -> None:
        now_ns, matched = self.now_ns(), self._sets.get(camera)
        for name in entry.topics:
            if abs(now_ns - self._heard_ns.get(name, 0)) > _SILENT_NS:
                raise RaguError(f"nothing recent on {name}")
        stamp_ns = messages.stamp_of(matched[0].header) if matched else 0
        if not matched or abs(now_ns - stamp_ns) > _SILENT_NS:
            raise RaguError(f"{' and '.join(entry.topics)} are not in step")
        joints = self._observer.joints_at(stamp_ns).value if mount.moves else self.robot.home
        frame = images.calibrated(entry, mount, joints, *matched)
        publisher.publish(images.from_rgbd(stamp_ns, frame))
