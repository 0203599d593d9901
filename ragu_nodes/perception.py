"""Once a scene: find the task's objects, and warp the pool through them."""

import os

from ragu import msg

from ragu_core.observing import Observer
from ragu_core.perception.scene import Perception
from ragu_nodes import messages, topics
from ragu_nodes.node import RaguNode
from ragu_sim.pools import open_pool

_RETRY_NS = 2 * 10**9


class PerceptionNode(RaguNode):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        os.nice(
            5
        )  # a detection takes a core for half a second, and nothing waits on it by the tick
        settings = self.settings
        pool = open_pool(settings.retrieval.pool)
        self._perception = Perception(self.robot, pool, settings.perception)
        self._observer = Observer((), settings.policy.image_timeout_s)
        self._next_try_ns: int | None = None
        self._warped = topics.WARPED_POOL.publisher(self)
        self.follow_episodes(self._on_episode)
        self.feed(self._observer)
        self.listen(topics.rgbd(settings.perception.camera), self._on_frame)

    def _on_episode(self) -> None:
        self._next_try_ns = self.episode.since_ns

    def _on_frame(self, message: msg.RgbdFrame) -> None:
        stamp_ns = messages.stamp_of(message.header)
        if not self.episode.running or self._next_try_ns is None or stamp_ns < self._next_try_ns:
            return
        joints = self._observer.joints_at(stamp_ns)
        self._next_try_ns = stamp_ns + _RETRY_NS
        routes = self._perception.warped_pool(messages.to_rgbd(message), joints, self.episode.task)
        self._warped.publish(messages.from_routes(self.episode.id, routes))
        self._next_try_ns = None
