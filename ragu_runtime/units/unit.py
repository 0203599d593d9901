"""What every unit has in common."""

from abc import ABC, abstractmethod
from collections.abc import Collection
from typing import ClassVar

from ragu_core.control.episode import Episode
from ragu_core.errors import RaguError
from ragu_runtime.events import Call, Performed, Problem


class Unit(ABC):
    """One part of the graph: events in, events out. It has no clock and no thread.

    `_decide` says when to work, and on what. It hands that to `_do` as a Call, which `perform`
    carries out. A replay calls `perform` alone, with the calls that were recorded.
    """

    name: ClassVar[str]
    hears: ClassVar[tuple[type, ...]]
    """The kinds of event that it wants, beside Tick and the readings of its `sources`."""
    says: ClassVar[tuple[type, ...]]
    """The kinds that it makes, beside Problem and Performed."""
    sources: Collection[str] = ()
    episode = Episode()

    def handle(self, event: object, now_ns: int) -> list[object]:
        self._said: list[object] = []
        try:
            self._decide(event, now_ns)
        except RaguError as error:
            self._say(Problem(self.name, error))
        return self._said

    @abstractmethod
    def perform(self, call: Call) -> object:
        """Returns what the call makes, or None."""

    @abstractmethod
    def _decide(self, event: object, now_ns: int) -> None: ...

    def _do(self, call: Call) -> object:
        made = self.perform(call)
        if isinstance(made, self.says):
            self._say(made)
        self._say(Performed(call, made))
        return made

    def _say(self, event: object) -> None:
        self._said.append(event)
