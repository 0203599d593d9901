"""Once a scene: prune the warped pool to a few candidates."""

import numpy as np
from ragu import msg

from ragu_core.demos.carries import PATH_POINTS
from ragu_core.retrieval.prune import BlockedError, prune
from ragu_core.retrieval.routes import Routes
from ragu_nodes import messages, route_messages, topics
from ragu_nodes.node import RaguNode


class RetrievalNode(RaguNode):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        prune(Routes(np.zeros((2, 2, PATH_POINTS, 3))), 1)  # compiles before the arm is waiting
        self._candidates = topics.CANDIDATES.publisher(self)
        self.listen(topics.WARPED_POOL, self._on_pool)

    def _on_pool(self, message: msg.Paths) -> None:
        now_ns = self.now_ns()
        try:
            kept = prune(route_messages.to_routes(message), self.settings.retrieval.top_k)
        except BlockedError as error:
            self.ask_to_stop(message.episode, error)
            raise
        candidates = route_messages.from_routes(message.episode, kept)
        self._candidates.publish(candidates)
        used = [(topics.WARPED_POOL.name, messages.checksum(message))]
        self.note("prune", now_ns, used, made=messages.checksum(candidates))
