"""The Franka's tasks by name."""

from ragu_sim.tasks.franka.banana_in_bowl import BananaInBowl
from ragu_sim.tasks.franka.close_microwave import CloseMicrowave
from ragu_sim.tasks.franka.drawers import CloseDrawer, DrawerThenPlace
from ragu_sim.tasks.franka.obstructed import Clutter, ShelfEdge, Wall
from ragu_sim.tasks.franka.open_drawer import OpenDrawer
from ragu_sim.tasks.franka.open_microwave import OpenMicrowave
from ragu_sim.tasks.franka.placing import BlockNextToBowl, BowlOnPlate, TwoObjects
from ragu_sim.tasks.franka.push_box import PushBox
from ragu_sim.tasks.franka.shelf_to_plate import ShelfToPlate
from ragu_sim.tasks.franka.wipe_table import WipeTable
from ragu_sim.tasks.task import Task

FRANKA_TASKS: dict[str, type[Task]] = {
    "franka/banana-in-bowl": BananaInBowl,
    "franka/shelf-to-plate": ShelfToPlate,
    "franka/open-drawer": OpenDrawer,
    "franka/close-microwave": CloseMicrowave,
    "franka/wipe-table": WipeTable,
    "franka/wall": Wall,
    "franka/shelf-edge": ShelfEdge,
    "franka/clutter": Clutter,
    "franka/two-objects": TwoObjects,
    "franka/drawer-then-place": DrawerThenPlace,
    "franka/bowl-on-plate": BowlOnPlate,
    "franka/close-drawer": CloseDrawer,
    "franka/open-microwave": OpenMicrowave,
    "franka/push-box": PushBox,
    "franka/block-next-to-bowl": BlockNextToBowl,
}
