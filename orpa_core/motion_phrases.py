"""The grammar of corrections: directions, descriptions, amounts and rotations.

A command ("go left") moves the way that it names. A description ("too left") says where the
gripper is, and moves it the other way. Every word must be accounted for.
"""

import math
import re
from dataclasses import dataclass, replace

STEP_M = 0.02
STEP_RAD = math.radians(10)
MAX_AMOUNT_M = 0.1
MAX_AMOUNT_RAD = math.radians(45)


class UnclearError(Exception):
    """Why a sentence cannot be acted on."""


def _table(entries: dict[str, tuple[int, int]]) -> dict[str, tuple[int, int]]:
    return {word: meaning for words, meaning in entries.items() for word in words.split()}


# Word -> axis (x, y, z, then turns about them) and sign.
_WAYS = _table(
    {
        "away forward forwards ahead": (0, 1),
        "back backward backwards toward-me": (0, -1),
        "left leftward leftwards": (1, 1),
        "right rightward rightwards": (1, -1),
        "up upward upwards": (2, 1),
        "down downward downwards": (2, -1),
        "counterclockwise anticlockwise ccw": (5, 1),
        "clockwise cw": (5, -1),
    }
)
_ORDERS = _table(
    {
        "further farther": (0, 1),
        "closer nearer": (0, -1),
        "higher raise lift rise": (2, 1),
        "lower descend": (2, -1),
    }
)
_PLACES = _table({"far": (0, 1), "close near": (0, -1), "high": (2, 1), "low": (2, -1)})
_DIRECTIONS = _WAYS | _ORDERS | _PLACES

_TURN = {"rotate", "turn", "twist", "spin", "yaw"}
_TILT = {"tilt", "roll", "pitch", "lean"}
_TURNED = {"rotated", "turned", "twisted"}
_TILTED = {"tilted", "rolled", "pitched", "leaning"}
_COMMANDS = {"go", "move", "shift", "nudge", "come", "bring", "slide", "scoot", "aim", "more"}
_COMMANDS |= {"need", "needs", "should", "try", "pull", "push", *_TURN, *_TILT}
_STATES = {"is", "are", "its", "it's", "you're", "youre", "that's", "thats", "off", "still"}
_STATES |= {"drifting", "drifted", "went", "gripper's", *_TURNED, *_TILTED}
_FILLERS = {"the", "to", "by", "it", "you", "gripper", "arm", "hand", "wrist", "robot", "just"}
_FILLERS |= {"now", "about", "around", "roughly", "be", "my", "side", "over", "again", "another"}
_FILLERS |= {"toward", "towards", "even", "that", "going", "moving", "straight", "a", "an"}

_SMALL = r"(?:a )?(?:(?:tiny|little|wee) )?(?:bit|tad|touch|hair|smidge)|a little|little|slightly"
_LARGE = r"a lot|lots|way|a long way|(?<!too )(?<!so )much|far(?= too)"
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
_AMOUNT_MARK = "\0"

_REWRITES = (
    (r"\b(counter|anti)[ -]clockwise", r"\1clockwise"),
    (r"(?<=[a-z])-(?=[a-z])", " "),
    (r"\btowards? me\b", "toward-me"),
    (r"\b(?:(?<=closer )|(?<=close )|(?<=near ))to me\b|\bfrom me\b", ""),
    (r"\b(left|up|down|higher|lower|forward|closer|right) right now\b", r"\1"),
    (r"(?:(?<=left )|(?<=right ))of (?:the \w+|it|cent(?:er|re))\b", " off "),
    (r"\b(?:isn'?t|aren'?t)\b", "not"),
    (r"\b(raise|lift)(.*) up\b", r"\1\2"),
    (r"\b(lower)(.*) down\b", r"\1\2"),
    (rf"\b(?:{_SMALL})\b", "@small"),
    (rf"\b(?:{_LARGE})\b", "@large"),
)
_SIZES = {"@small": 0.5, "@large": 2.0}


@dataclass(frozen=True)
class _Amount:
    is_angle: bool
    size: float


@dataclass(frozen=True)
class _Move:
    axis: int
    sign: int
    describes: bool | None
    """None for a bare direction, which is a command unless it follows a description."""
    amount: _Amount | None = None
    factor: float = 1.0


def parse_motion(text: str) -> tuple[tuple[float, ...], tuple[bool, ...]]:
    """The correction (translation in m, rotation in rad), and which parts were given as amounts."""
    if re.search(r"(?<![a-z])-\s*\.?\d|\bminus\b", text):
        raise UnclearError("the amount is negative or a range; give one size and a direction")
    if _AMOUNT_MARK in text or "@" in text:
        raise UnclearError("it holds a symbol that is not part of a correction")
    amounts = [_amount(*match.groups()) for match in _AMOUNT.finditer(text)]
    text = _AMOUNT.sub(f" {_AMOUNT_MARK} ", text)
    for pattern, replacement in _REWRITES:
        text = re.sub(pattern, replacement, text)
    if re.search(r"\bright now\b|\bback (?:up|off)\b", text):
        raise UnclearError("'right now' and 'back up' each have two meanings")

    moves: list[_Move] = []
    for clause in re.split(r"[,;:.!&+]|\b(?:and|then|but|also|plus)\b", text):
        words = clause.split()
        own = [amounts.pop(0) for word in words if word == _AMOUNT_MARK]
        moves = _add_clause(moves, words, own)
    if not moves:
        raise UnclearError("it names no direction; try 'too left' or 'up 2 cm'")
    return _combine(moves)


def _amount(digits: str | None, word: str | None, unit: str) -> _Amount:
    if digits and re.fullmatch(r"[1-9]\d*,\d{3}", digits):
        raise UnclearError(f"the comma in {digits} could mark decimals or thousands")
    value = float(digits.replace(",", ".")) if digits else _NUMBERS[word or ""]
    is_angle, scale = next(v for pattern, v in _UNITS.items() if re.fullmatch(pattern, unit))
    size = round(value * scale, 9)
    if not 0 < size <= (MAX_AMOUNT_RAD + 1e-9 if is_angle else MAX_AMOUNT_M):
        most = f"{math.degrees(MAX_AMOUNT_RAD):g} degrees" if is_angle else f"{MAX_AMOUNT_M:g} m"
        raise UnclearError(f"one correction must be above zero and at most {most}")
    return _Amount(is_angle, size)


def _add_clause(moves: list[_Move], words: list[str], amounts: list[_Amount]) -> list[_Move]:
    known = {*_DIRECTIONS, *_COMMANDS, *_STATES, *_FILLERS, *_SIZES, _AMOUNT_MARK}
    known |= {"too", "not", "so", "as", "less", "enough", "much", "quite"}
    for word in words:
        if re.search(r"\d", word):
            raise UnclearError("a number needs a unit, such as cm, mm or degrees")
        if word not in known:
            raise UnclearError(f"{word!r} is not a word for a correction")
    if re.search(
        r"(?:^|(?:bit|@small|@large|is|it's|you're|far|still) )to (?!the|my)", " ".join(words)
    ):
        raise UnclearError("'to' may be a slip for 'too', which means the opposite")

    factor = math.prod({_SIZES[word] for word in words if word in _SIZES})
    found = _directions(words)
    if not found:
        # "too left, by 2 cm": the size belongs to the clause before.
        if set(words) - _FILLERS - {*_SIZES, _AMOUNT_MARK} or len(amounts) > 1:
            raise UnclearError("it names no direction; try 'too left' or 'up 2 cm'")
        if not amounts and factor == 1:
            return moves
        if not moves or moves[-1].amount:
            raise UnclearError("an amount has no direction")
        return [*moves[:-1], replace(moves[-1], amount=next(iter(amounts), None), factor=factor)]
    if amounts and len(amounts) != len(found):
        raise UnclearError("give each direction its own amount")
    if len(found) > 1 and any(words[at] == "back" for at in found):
        raise UnclearError("'back' beside another direction has two meanings")

    start = 0
    for count, at in enumerate(found, 1):
        end = len(words) if count == len(found) else at + 1 + (words[at + 1] == "enough")
        move = _move(words[at], set(words[start:end]), amounts[count - 1] if amounts else None)
        if move.describes is None and moves and moves[-1].describes and moves[-1].axis != move.axis:
            raise UnclearError(f"after a description, say 'too {words[at]}' or 'go {words[at]}'")
        moves, start = [*moves, replace(move, factor=factor)], end
    return moves


def _directions(words: list[str]) -> list[int]:
    """Where the directions are. In "too far left" and "further up", the first word is not one."""
    found = [at for at, word in enumerate(words) if word in _DIRECTIONS]
    return [
        at
        for at, following in zip(found, [*found[1:], None], strict=False)
        if following is None
        or words[at] not in ("far", "further", "farther")
        or "too" in words[at:following]
    ]


def _move(word: str, around: set[str], amount: _Amount | None) -> _Move:
    axis, sign = _DIRECTIONS[word]
    describes = _describes(word, around)
    if around & (_TILT | _TILTED) and axis < 3:
        # By where the top of the gripper goes; tilting "up" raises its far side.
        axis, sign = ((4, sign), (3, -sign), (4, -sign))[axis]
    elif axis < 3 and (around & (_TURN | _TURNED) or (amount and amount.is_angle)):
        if axis != 1:
            raise UnclearError("a turn is left, right, clockwise or counterclockwise; or say tilt")
        axis = 5
    return _Move(axis, -sign if describes else sign, describes, amount)


def _describes(word: str, around: set[str]) -> bool | None:
    if around & {"not", "enough"}:
        if {"not", "enough"} <= around and "too" not in around:
            return False
        if around & {"so", "as", "that"} and not around & {"too", "enough", *_ORDERS}:
            return True
        raise UnclearError("it does not say which way to go")
    if around & {"too", "less"}:
        if word in _ORDERS or {"too", "less"} <= around:
            raise UnclearError("it does not say which way to go")
        return True
    if word in _ORDERS and around & {"is", "are", "it's", "its", "you're", "that's"}:
        raise UnclearError("it could be a report or a request")
    if word in _ORDERS or around & {*_COMMANDS, "further", "farther"}:
        return False
    if around & _STATES or (word in _PLACES and around & {*_SIZES, _AMOUNT_MARK}):
        return True
    if word in _PLACES or around & {"going", "moving", "so", "as", "far"}:
        raise UnclearError(f"say 'too {word}' or 'go {word}'")
    return None


def _combine(moves: list[_Move]) -> tuple[tuple[float, ...], tuple[bool, ...]]:
    """Two phrases on one axis ("too high, go down 1 cm") are one correction."""
    correction, exact = [0.0] * 6, [False] * 6
    for move in moves:
        axis, turns = move.axis, move.axis >= 3
        if move.amount and move.amount.is_angle != turns:
            raise UnclearError("a turn needs an angle, and a move needs a length")
        if correction[axis] * move.sign < 0 or (exact[axis] and move.amount):
            raise UnclearError("it contradicts itself")
        if move.amount:
            correction[axis], exact[axis] = move.sign * move.amount.size, True
        elif not exact[axis] and (not correction[axis] or move.factor != 1):
            correction[axis] = move.sign * move.factor * (STEP_RAD if turns else STEP_M)
    return tuple(correction), tuple(exact)
