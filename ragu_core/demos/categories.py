"""Kinds of task, and the words of an instruction that put a demonstration in each."""

import re
from dataclasses import dataclass

from ragu_core.errors import unknown


@dataclass(frozen=True)
class Category:
    name: str
    keywords: frozenset[str]
    other_motions: frozenset[str]
    """Words that show the episode does something else as well."""

    def rejects(self, instruction: str) -> str | None:
        """Why an episode with this instruction does not belong, or None if it does."""
        words = set(re.findall(r"[a-z]+", instruction.casefold()))
        if not instruction.strip():
            return "no instruction"
        if not words & self.keywords:
            return f"the instruction is not about {self.name}"
        if others := words & self.other_motions:
            return f"the instruction also says {min(others)!r}"
        return None


PICK_AND_PLACE = Category(
    "pick-and-place",
    keywords=frozenset(
        ("put", "place", "pick", "move", "take", "remove", "transfer", "stack", "drop", "bring")
    ),
    other_motions=frozenset(
        ("wipe", "slide", "push", "pull", "press", "turn", "pour", "fold", "unfold", "stir", "flip")
    ),
)
_CATEGORIES = {category.name: category for category in (PICK_AND_PLACE,)}


def category_named(name: str) -> Category:
    if name not in _CATEGORIES:
        raise unknown("category", name, _CATEGORIES)
    return _CATEGORIES[name]
