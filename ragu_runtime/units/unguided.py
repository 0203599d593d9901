"""For a loop that must not stand still: the policy alone, until there are candidates."""

from ragu_runtime.events import Candidates, Tick
from ragu_runtime.units.policy import PolicyUnit


class UnguidedUnit(PolicyUnit):
    """Plans while the guided policy unit is waiting. Give it settings with guidance off."""

    name = "unguided"
    _guided_episode = 0

    @property
    def is_planning(self) -> bool:
        return self._guided_episode != self.episode.id

    def _decide(self, event: object, now_ns: int) -> None:
        if isinstance(event, Candidates):
            self._guided_episode = event.episode
        elif self.is_planning or not isinstance(event, Tick):
            super()._decide(event, now_ns)
