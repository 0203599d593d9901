"""Records what the nodes saw, what they made of it, and each step between."""

import time
from collections import deque
from dataclasses import replace
from functools import partial

from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from ragu_core.errors import InputError
from ragu_core.files import shipped
from ragu_nodes import preflight, topics
from ragu_nodes.node import RaguNode
from ragu_nodes.recording.background import BackgroundWriter
from ragu_nodes.recording.bag_writer import BagWriter
from ragu_nodes.topics import Topic

_DISCOVERY_S, _LINGER_S = 0.1, 0.5
_QUEUED, _QUEUED_IMAGES = 1000, 30
_BEFORE_AN_EPISODE_NS = 10**9
_ALWAYS = (
    *(topics.RUN, topics.STEPS, topics.EPISODE, topics.ARM, topics.DIAGNOSTICS),
    *(topics.JOINT_STATES, topics.WRENCH, topics.OBJECTS, topics.OBJECT_POSES, topics.TASK),
    *(topics.FEEDBACK_TEXT, topics.FEEDBACK, topics.FEEDBACK_REPLY),
    *(
        topics.CANDIDATES,
        topics.PROGRESS,
        topics.CHUNK,
        topics.CORRECTED_CHUNK,
        topics.COMMAND,
        topics.DETECTIONS,
        topics.SIM_OUTCOME,
    ),
)


class RecorderNode(RaguNode):
    """Writes the graph's topics to the bag that the `record` setting names."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        if not self.settings.record:
            raise InputError("the recorder needs a folder; set record")
        self._bag = BagWriter(preflight.check_bag_folder(self.settings.record))
        self._writer = BackgroundWriter(self._bag)
        self._types = get_typestore(Stores.ROS2_JAZZY)
        for file in shipped("msg").glob("*.msg"):
            text = file.read_text(encoding="utf-8")
            self._types.register(get_types_from_msg(text, f"ragu/msg/{file.stem}"))
        self._recorded: set[str] = set()
        self._lately: deque[tuple[str, int, bytes]] = deque()
        self.follow_episodes(self._on_episode)
        for topic in _ALWAYS:
            self._record(topic, _QUEUED)
        if self.settings.guidance.enabled:
            for camera in self.settings.perception.camera_names():
                self._record(topics.rgbd(camera), _QUEUED_IMAGES)
        self.every(_DISCOVERY_S, self._find_cameras)

    def close(self) -> None:
        """The other nodes' last messages may still be on their way."""
        until = time.monotonic() + _LINGER_S
        while (left_s := until - time.monotonic()) > 0:
            self.executor.spin_once(left_s)
        self._writer.close()

    def _find_cameras(self) -> None:
        for name, _ in self.get_topic_names_and_types():
            if name not in self._recorded and name.endswith("/image") and topics.camera_of(name):
                self._record(topics.sensor(name), _QUEUED_IMAGES)

    def _record(self, topic: Topic, queued: int) -> None:
        kind = f"{topic.message.__module__.partition('.')[0]}/msg/{topic.message.__name__}"
        self._bag.declare(topic.name, kind, self._types.generate_msgdef(kind, ros_version=2)[0])
        replace(topic, depth=queued).subscribe(self, partial(self._add, topic.name), raw=True)
        self._recorded.add(topic.name)

    def _add(self, name: str, serialized: bytes) -> None:
        now_ns = self.now_ns()
        # Until an episode is confirmed, only perception's frames are used.
        is_waiting = self.episode.unconfirmed and name.endswith("/image")
        if (self.episode.active and not is_waiting) or not topics.camera_of(name):
            if self._lately and self.episode.running:
                self._on_episode()
            # Not guarded: a run that can no longer be recorded ends, rather than lose its data.
            self._writer.add(name, now_ns, serialized)
            return
        # Images are nearly all of a bag, and between episodes nothing uses them.
        self._lately.append((name, now_ns, serialized))
        while abs(now_ns - self._lately[0][1]) > _BEFORE_AN_EPISODE_NS:
            self._lately.popleft()

    def _on_episode(self) -> None:
        while self._lately:
            self._writer.add(*self._lately.popleft())
