"""The residual unit's node."""

from ragu_core.files import state_folder
from ragu_nodes.unit_node import UnitNode
from ragu_runtime.events import Tick
from ragu_runtime.units.residual import ResidualUnit

_TICK_S = 0.1


class ResidualNode(UnitNode):
    """Keeps corrections in the user's state folder."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.drive(ResidualUnit(self.robot, self.settings, state_folder() / "kept"))
        self.create_timer(_TICK_S, lambda: self.deliver(Tick()))
