"""Kinds of task: the words of an instruction that put a demo in each, and how it is cut up."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

from ragu_core.arrays import Floats
from ragu_core.demos.carries import carries
from ragu_core.demos.contacts import pulls, pushes, wipes
from ragu_core.demos.recording import Track
from ragu_core.errors import unknown

_OTHER_MOTIONS = "wipe slide push pull press turn pour fold unfold stir flip"


@dataclass(frozen=True)
class Category:
    name: str
    keywords: tuple[str, ...]
    other_motions: tuple[str, ...]
    """Words that show the episode does something else as well."""
    cut: Callable[[Track], list[Floats]]
    """The demos (2, P, 3) in a track."""
    unlabelled: bool = False
    """Whether an episode with no instruction belongs."""

    @property
    def lifts(self) -> bool:
        """Whether its second phase goes through the air. If not, it is a level stroke."""
        return self.name == "pick-and-place"

    @property
    def on_furniture(self) -> bool:
        """Whether both of its waypoints belong to one drawer or door."""
        return self.name in ("open", "close")

    @property
    def grasps(self) -> bool:
        """If not, the closed fingers push."""
        return self.name != "close"

    def extended(self, keywords: Iterable[str], unlabelled: bool = False) -> "Category":
        added = tuple(filter(None, map(_words, keywords)))
        others = tuple(word for word in self.other_motions if word not in added)
        return replace(
            self, keywords=self.keywords + added, other_motions=others, unlabelled=unlabelled
        )

    def rejects(self, instruction: str | None) -> str | None:
        """Why an episode with this instruction does not belong, or None if it does."""
        words = f" {_words(instruction or '')} "
        if not words.strip():
            return None if instruction is None or self.unlabelled else "no instruction"
        if not any(f" {keyword} " in words for keyword in self.keywords):
            return f"the instruction is not about {self.name}"
        others = (word for word in self.other_motions if f" {word} " in words)
        return next((f"the instruction also says {word!r}" for word in others), None)


def _words(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", text.casefold()))


def _category(
    name: str, keywords: str, others: str, cut: Callable[[Track], list[Floats]]
) -> Category:
    return Category(name, tuple(keywords.split()), tuple(others.split()), cut)


PICK_AND_PLACE = _category(
    "pick-and-place",
    "put place pick move take remove transfer stack drop bring",
    _OTHER_MOTIONS,
    carries,
)
CATEGORIES = {
    category.name: category
    for category in (
        PICK_AND_PLACE,
        _category("open", "open", "close put place take pick", pulls),
        _category("close", "close shut", "open put place take pick move", pushes),
        _category("wipe", "wipe scrub erase clean dust", "put place", wipes),
    )
}


def category_named(name: str) -> Category:
    if name not in CATEGORIES:
        raise unknown("category", name, CATEGORIES)
    return CATEGORIES[name]
