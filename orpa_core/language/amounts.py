"""Lengths and angles in an operator's words."""

import math
import re
from dataclasses import dataclass

from orpa_core.language.vocabulary import UnclearError

MAX_AMOUNT_M = 0.1
MAX_AMOUNT_RAD = math.radians(45)
_UNITS = {
    r"mm|millimet(?:er|re)s?": (False, 0.001),
    r"cms?|centimet(?:er|re)s?": (False, 0.01),
    r"m|met(?:er|re)s?": (False, 1.0),
    r"in|inch|inches": (False, 0.0254),
    r"°|degs?|degrees?": (True, math.pi / 180),
    r"rad|radians?": (True, 1.0),
}
_COUNT = "one two three four five six seven eight nine ten eleven twelve"
_NUMBERS = {word: float(value) for value, word in enumerate(_COUNT.split(), 1)}
_NUMBERS |= {"fifteen": 15, "twenty": 20, "thirty": 30, "forty": 40, "fifty": 50, "a couple of": 2}
_NUMBERS |= {"a couple": 2, "half an": 0.5, "half a": 0.5, "an": 1, "a": 1}
_AMOUNT = re.compile(
    rf"(?:(?<![\d.,])([0-9]+(?:[.,][0-9]+)?|\.[0-9]+) ?|\b({'|'.join(_NUMBERS)}) )"
    rf"({'|'.join(_UNITS)})(?![a-z])"
)
AMOUNT_MARK = "\0"


@dataclass(frozen=True)
class Amount:
    """A length in metres, or an angle in radians."""

    is_angle: bool
    size: float


def take_amounts(text: str) -> tuple[str, list[Amount]]:
    """The text with a mark in place of each amount, and the amounts in order."""
    if re.search(r"(?<![a-z])-\s*\.?\d|\bminus\b", text):
        raise UnclearError("the amount is negative or a range; give one size and a direction")
    if AMOUNT_MARK in text or "@" in text:
        raise UnclearError("it holds a symbol that is not part of a correction")
    amounts = [_amount(*match.groups()) for match in _AMOUNT.finditer(text)]
    return _AMOUNT.sub(f" {AMOUNT_MARK} ", text), amounts


def _amount(digits: str | None, word: str | None, unit: str) -> Amount:
    if digits and re.fullmatch(r"[1-9]\d*,\d{3}", digits):
        raise UnclearError(f"the comma in {digits} could mark decimals or thousands")
    value = float(digits.replace(",", ".")) if digits else _NUMBERS[word or ""]
    is_angle, scale = next(v for pattern, v in _UNITS.items() if re.fullmatch(pattern, unit))
    size = round(value * scale, 9)
    if not 0 < size <= (MAX_AMOUNT_RAD + 1e-9 if is_angle else MAX_AMOUNT_M):
        most = f"{math.degrees(MAX_AMOUNT_RAD):g} degrees" if is_angle else f"{MAX_AMOUNT_M:g} m"
        raise UnclearError(f"one correction must be above zero and at most {most}")
    return Amount(is_angle, size)
