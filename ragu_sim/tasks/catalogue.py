"""The simulated tasks by name. Each also has its settings in config/scenes."""

from ragu_sim.tasks.banana_in_bowl import BananaInBowl
from ragu_sim.tasks.task import Task

TASKS: dict[str, type[Task]] = {"franka/banana-in-bowl": BananaInBowl}
