"""From a task's text to its steps."""

from ragu_core.perception.instruction import parse_guidable_task
from ragu_core.tasks.step import Step


def read_task(text: str) -> tuple[Step, ...]:
    """The steps of a task. Raises `InputError`, and says why, if its meaning is not clear."""
    goal = parse_guidable_task(text)
    thing, destination = goal.references
    if goal.category in ("open", "close"):
        joint = "sliding" if goal.category == "open" else "hinged"
        return (Step(goal.category, text, destination, joint=joint),)
    relation = None if goal.category == "wipe" else "on" if " on" in text else "in"
    return (Step(goal.category, text, thing, destination, relation),)
