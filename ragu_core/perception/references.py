"""How a task says which object it means."""

from collections.abc import Iterator
from dataclasses import dataclass

from ragu_core.errors import InputError, unknown

QUALIFIERS = {
    **dict.fromkeys(("left", "right", "front", "back", "middle", "top", "bottom"), 0),
    **dict.fromkeys(("largest", "smallest", "any"), 0),
    **dict.fromkeys(("on", "in", "under", "next-to", "part-of"), 1),
    **dict.fromkeys(("left-of", "right-of", "in-front-of", "behind"), 1),
    "between": 2,
}
"""Each kind, and how many other objects it relates to. Left, right, front and back are as the
first camera sees them, and the front is nearer that camera."""
FORMS = ("solid", "flat", "furniture")


@dataclass(frozen=True)
class Qualifier:
    """What tells an object from others of its name, such as "left" or "on the stove"."""

    kind: str
    related: tuple["Reference", ...] = ()

    def __post_init__(self) -> None:
        if self.kind not in QUALIFIERS:
            raise unknown("qualifier", self.kind, QUALIFIERS)
        if len(self.related) != (count := QUALIFIERS[self.kind]):
            raise InputError(f"{self.kind!r} takes {count} other objects, not {len(self.related)}")

    def __str__(self) -> str:
        others = " and ".join(f"the {each}" for each in self.related)
        return f"{self.kind.replace('-', ' ')} {others}".strip()


@dataclass(frozen=True)
class Reference:
    """One object, as a task names it or points at it."""

    words: str
    """Its name, with its adjectives and no article or qualifier, such as "black bowl"."""
    qualifiers: tuple[Qualifier, ...] = ()
    pixel: tuple[int, int] | None = None
    """The column and row in the first camera, if it is pointed at. The words then do not count."""
    member: tuple[int, int] | None = None
    """Which of how many, counted from the left: "both pots" are (0, 2) and (1, 2)."""
    form: str = "solid"
    """`flat` lies flush with the table, as a spill does. `furniture` is a cabinet, or its handle
    or door: it may be large, and may overlap another object of the task."""

    def __post_init__(self) -> None:
        if self.form not in FORMS:
            raise unknown("form", self.form, FORMS)
        if self.member and not 0 <= self.member[0] < self.member[1]:
            raise InputError(f"there is no member {self.member[0]} of {self.member[1]}")

    @property
    def bare(self) -> "Reference":
        """What a camera is asked for: the same with nothing that picks one of several."""
        return Reference(self.words, pixel=self.pixel, form=self.form)

    def mentioned(self) -> Iterator["Reference"]:
        """Itself and every object in its qualifiers."""
        yield self
        for qualifier in self.qualifiers:
            for other in qualifier.related:
                yield from other.mentioned()

    def __str__(self) -> str:
        if self.pixel:
            return f"{self.words or 'thing'} at {self.pixel[0]},{self.pixel[1]}"
        before = [str(each) for each in self.qualifiers if not each.related and each.kind != "any"]
        after = [str(each) for each in self.qualifiers if each.related]
        return " ".join([*before, self.words, *after])
