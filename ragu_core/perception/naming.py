"""Whether a thing answers to a name: the name must fit it about as well as any other does."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ragu_core.arrays import Floats
from ragu_core.perception.checker import Checker

_NOUNS = """apple, banana, orange, lemon, pear, strawberry, tomato, carrot, potato, pepper, bread,
egg, bowl, plate, cup, mug, drinking glass, bottle, jar, can, carton, box, bag, basket, tray, pot,
pan, lid, jug, kettle, spoon, fork, knife, spatula, sponge, towel, brush, soap, pen, tape, scissors,
stapler, book, paper, phone, laptop, keyboard, computer mouse, remote control, cable, battery,
hammer, screwdriver, pliers, wrench, drill, screw, toy, ball, block, stone, plant, shoe, glasses,
hand, robot arm, table, wall, chair, soda can, soup can, can of fish, can of meat, coffee tin,
cereal box, box of biscuits, box of tea, milk carton, juice carton, water bottle, wine bottle,
ketchup bottle, mustard bottle, shampoo bottle, spray bottle, bottle of detergent"""
RIVALS = tuple(noun.strip() for noun in _NOUNS.split(","))
"""Everyday things. A detector finds something for any name; these say what it really is."""
COLOURS = ("red", "orange", "yellow", "green", "blue", "purple", "pink", "brown", "black", "white")


@dataclass(frozen=True)
class Limits:
    """All are differences of the checker's cosines, and were chosen on real frames."""

    least_match: float = 0.12
    behind_rival: float = 0.015
    """How much better another noun may fit."""
    behind_colour: float = 0.015
    as_good: float = 0.01
    """A second thing that fits within this of the best makes the name ambiguous."""
    as_good_if_broad: float = 0.035
    """The same where the task expects several, as with "the left cup", or the name is a bare noun
    that no adjective narrows."""
    for_detector: float = 0.01
    """What the detector's best box gains over one that scores nothing."""
    sure: float = -0.005
    """With this lead over its rivals, no more boxes are tried."""
    least_likeness: float = 0.78
    """Between a thing and a picture that was shown."""


@dataclass(frozen=True)
class Verdict:
    """How well one name fits one thing."""

    match: float
    lead: float
    """Over the best rival."""
    objection: str | None
    """Why it is not this thing, or None."""
    is_ruled_out: bool = False
    """Whether the objection is so plain that the next best thing may be taken."""


class Namer:
    """Judges the checker's vectors of things against names."""

    def __init__(self, checker: Checker, limits: Limits) -> None:
        self._checker, self._limits = checker, limits

    @cached_property
    def _known(self) -> tuple[Floats, Floats]:
        vectors = self._checker.of_vocabulary([*RIVALS, *(f"{c} object" for c in COLOURS)])
        return vectors[: len(RIVALS)], vectors[len(RIVALS) :]

    def prepare(self, names: Sequence[str] = ()) -> None:
        """Do the slow work on words now."""
        self._known  # noqa: B018
        for name in names:
            self._checker.of_words(name)

    def likeliest(self, look: Floats, count: int) -> list[str]:
        return [RIVALS[at] for at in np.argsort(-self._known[0] @ look)[:count]]

    def judge(self, name: str, look: Floats) -> Verdict:
        limits, words = self._limits, name.split()
        match, (nouns, colours) = float(self._checker.of_words(name) @ look), self._known
        # A ketchup bottle is a bottle too.
        is_a_kind = np.array([{*words} <= {*rival.split()} for rival in RIVALS])
        match = float(np.max(nouns[is_a_kind] @ look, initial=match))
        rivals = np.where(is_a_kind, -1, nouns @ look)
        lead, objection = match - float(rivals.max()), None
        if match < limits.least_match:
            objection = "nothing on the table looks like it"
        elif lead < -limits.behind_rival:
            objection = f"the nearest thing looks more like {RIVALS[rivals.argmax()]!r}"
        elif len(words) == 2 and words[0] in COLOURS:
            hues = colours @ look
            if hues[COLOURS.index(words[0])] < hues.max() - limits.behind_colour:
                return Verdict(match, lead, f"the nearest one looks {COLOURS[hues.argmax()]}", True)
        return Verdict(match, lead, objection)
