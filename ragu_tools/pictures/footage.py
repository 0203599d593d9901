"""What is needed to draw a live simulated episode, collected from its topics."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ragu_core.arrays import Floats
from ragu_nodes import route_messages, topics


@dataclass(frozen=True)
class Moment:
    """The simulator's state and the paths, at one frame of a video."""

    qpos: Floats
    candidates: Floats
    """(K, phases, P, 3); K is 0 before retrieval, and with no guidance."""
    chosen: int


@dataclass
class Footage:
    """Moments come at the driver's ten a second, while an episode is on."""

    moments: list[Moment] = field(default_factory=list)
    _candidates: Floats = field(default_factory=lambda: np.empty((0, 2, 2, 3)))
    _chosen: int = -1

    def subscribe(self, node: Any) -> None:
        topics.SIM_STATE.subscribe(node, self._on_state)
        topics.CANDIDATES.subscribe(node, self._on_candidates)
        topics.CHUNK.subscribe(node, self._on_chunk)

    def _on_state(self, message: Any) -> None:
        if message.episode:
            self.moments.append(Moment(np.array(message.qpos), self._candidates, self._chosen))

    def _on_candidates(self, message: Any) -> None:
        self._candidates = route_messages.to_routes(message).paths

    def _on_chunk(self, message: Any) -> None:
        self._chosen = message.candidate
