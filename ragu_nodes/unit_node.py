"""A node round a unit: messages in as events, and the unit's events out as messages."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, ClassVar

from ragu_core.errors import RaguError
from ragu_nodes import topics
from ragu_nodes.carriers import CARRIERS, from_call
from ragu_nodes.node import RaguNode
from ragu_runtime.events import Performed, Problem
from ragu_runtime.units.unit import Unit


class UnitNode(RaguNode):
    """It holds no rule of its own. A subclass builds the unit, and says when it gets a Tick."""

    unit: Unit
    carriers: ClassVar = CARRIERS

    def drive(self, unit: Unit, by_hand: Iterable[type] = ()) -> None:
        """Connect `unit` to its topics, but for the kinds of event that are passed `by_hand`."""
        self.unit, self._steps, self._sequence = unit, topics.STEPS.publisher(self), 0
        self._publishers_by_kind = {
            kind: self.carriers[kind].topics[0].publisher(self) for kind in unit.says
        }
        for kind in set(unit.hears) - set(by_hand):
            for topic in self.carriers[kind].topics:
                self.listen(topic, partial(self._on_message, self.carriers[kind].to_event))
        self.feed(unit.sources, self.deliver)

    def deliver(self, event: object, report: bool = True) -> RaguError | None:
        """Returns the unit's problem with the event, if it had one."""
        problem = None
        for said in self.unit.handle(event, self.now_ns()):
            if isinstance(said, Problem):
                problem = said.error
                if report:
                    self.report(str(problem))
            elif isinstance(said, Performed):
                self._record(said)
            else:
                self.publish(said)
        return problem

    def publish(self, event: object) -> None:
        message = self.carriers[type(event)].to_message(self, event)
        self._publishers_by_kind[type(event)].publish(message)

    def _on_message(self, to_event: Callable[[RaguNode, Any], object], message: Any) -> None:
        self.deliver(to_event(self, message))

    def _record(self, performed: Performed) -> None:
        self._sequence += 1
        if self._steps.get_subscription_count():
            self._steps.publish(from_call(self.get_name(), self._sequence, performed))
