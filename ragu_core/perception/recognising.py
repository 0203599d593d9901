"""Whether a thing is one that the user has shown."""

from collections.abc import Sequence
from math import log

from ragu_core.arrays import Floats
from ragu_core.perception.checker import Checker
from ragu_core.perception.naming import Limits, Namer, Verdict
from ragu_core.perception.remembering import Shown

_CAPTIONS = 3
_UNMISTAKABLE = 0.9
_SPREAD = 3  # two pictures' cosines range this much wider than those of a picture and words
_SIZE_FACTOR = 1.4  # how much larger or smaller it may look from another side, or partly hidden


class Recogniser:
    """Compares the checker's vector of a thing with those of the pictures that were shown."""

    def __init__(
        self, shown: Sequence[Shown], checker: Checker, namer: Namer, limits: Limits
    ) -> None:
        self._shown, self._checker, self._namer, self._limits = shown, checker, namer, limits
        self._looks: dict[Shown, Floats] = {}

    def knows(self, name: str) -> bool:
        return any(each.name == name for each in self._shown)

    def captions(self, name: str) -> list[str]:
        """What to ask a detector for, since the name itself may mean nothing to it."""
        looks = self._looks_of(name).values()
        return [noun for look in looks for noun in self._namer.likeliest(look, _CAPTIONS)]

    def judge(self, name: str, look: Floats, size_m: float | None) -> Verdict:
        likeness, shown = max(
            ((float(known @ look), each) for each, known in self._looks_of(name).items()),
            key=lambda pair: pair[0],
        )
        match, lead = likeness / _SPREAD, (likeness - self._limits.least_likeness) / _SPREAD
        factor = _SIZE_FACTOR if likeness < _UNMISTAKABLE else _SIZE_FACTOR**2
        if size_m and shown.size_m and abs(log(size_m / shown.size_m)) > log(factor):
            return Verdict(match, lead, "the nearest thing is of another size")
        unlike = "nothing on the table looks as it did when it was shown"
        return Verdict(match, lead, unlike if lead < 0 else None)

    def _looks_of(self, name: str) -> dict[Shown, Floats]:
        for each in self._shown:
            if each.name == name and each not in self._looks:
                self._looks[each] = self._checker.of_picture(each.picture)
        return {each: look for each, look in self._looks.items() if each.name == name}
