"""One step of a task, and how a skill says which words ask for it."""

from dataclasses import dataclass
from typing import Literal

from ragu_core.errors import InputError
from ragu_core.perception.references import Reference

MAX_TASK_CHARACTERS = 2000
MAX_STEPS = 20
POLICY = "policy"
"""The skill of a step that the policy does alone, with no guidance."""
RELATIONS = ("in", "on", "next-to", "left-of", "right-of", "in-front-of", "behind", "under")


@dataclass(frozen=True)
class Step:
    """One thing to do. Its references describe the scene as it is when the task begins."""

    skill: str
    words: str
    """The step as a whole instruction for the policy, with "it" spelt out."""
    object: Reference | None = None
    """What is carried, pushed, opened or closed, or what is wiped with, if that was said."""
    destination: Reference | None = None
    """Where the object goes, or what is wiped."""
    relation: str | None = None
    """Where the object ends up, relative to the destination: one of `RELATIONS`."""
    joint: Literal["sliding", "hinged"] | None = None
    """How the furniture moves, in a step that opens or closes it."""
    arm: Literal["left", "right"] | None = None
    """The arm that the task names for this step."""


@dataclass(frozen=True)
class Wording:
    """The words that ask for one skill."""

    skill: str
    form: Literal["move", "furniture", "tool", "object"]
    """The sentence that its verbs make.

    move: VERB the object RELATION the destination. furniture: VERB the drawer or door.
    tool: VERB the destination, perhaps WITH the object. object: VERB the object.
    """
    verbs: tuple[str, ...]
    """A verb's second word may also follow the object: "pull open" reads "pull the door open"."""
    relations: tuple[str, ...] = ()
    """Those that a `move` skill can bring about. A step with another is left to the policy."""


def check_task_length(text: str) -> None:
    if len(text) > MAX_TASK_CHARACTERS:
        raise InputError(f"the task is longer than {MAX_TASK_CHARACTERS} characters")
