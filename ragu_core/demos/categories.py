"""Which demos serve a skill: the words of their instructions, and how they are cut up."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

from ragu_core.arrays import Floats
from ragu_core.demos.recording import Track


@dataclass(frozen=True)
class Category:
    """The demos of one skill."""

    name: str
    """The skill's."""
    keywords: tuple[str, ...]
    other_motions: tuple[str, ...]
    """Words that show the episode does something else as well."""
    cut: Callable[[Track], list[Floats]]
    """The demos (2, P, 3) in a track."""
    shipped: str
    """The pool that is used unless `retrieval.pool` names another."""
    lifts: bool = False
    """Whether the second phase goes through the air. If not, it is a level stroke."""
    grasps: bool = True
    """If not, the closed fingers push."""
    unlabelled: bool = False
    """Whether an episode with no instruction belongs."""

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
