"""The grammar of corrections: directions, descriptions, amounts and rotations.

A command ("go left") moves the way that it names. A description ("too left") says where the
gripper is, and moves it the other way. Every word must be accounted for.
"""

import math
import re
from dataclasses import dataclass, replace

from orpa_core.language.amounts import AMOUNT_MARK, Amount, take_amounts
from orpa_core.language.vocabulary import (
    COMMANDS,
    DIRECTIONS,
    FILLERS,
    ORDERS,
    PLACES,
    REWRITES,
    SIZES,
    STATES,
    TILT,
    TILTED,
    TURN,
    TURNED,
    UnclearError,
)

STEP_M = 0.02
STEP_RAD = math.radians(10)
_DEGREES = {"@small", AMOUNT_MARK, "off", "to", "drifting", "drifted", *TURNED, *TILTED}
# As in "right away", "go right up", "the right way" and "go up, right".
_NOT_A_DIRECTION = re.compile(
    r"\bright +(?:away|ahead|up|down|back|over|forward|to|toward\S*|by the)\b"
    r"|(?<!to )(?<!toward )(?<!towards )\bthe right\b|\w ?[,.!;:] ?right\W*$"
)


@dataclass(frozen=True)
class _Move:
    axis: int
    sign: int
    describes: bool | None
    """None for a bare direction, which is a command unless it follows a description."""
    amount: Amount | None = None
    factor: float = 1.0


def parse_motion(text: str) -> tuple[tuple[float, ...], tuple[bool, ...]]:
    """The correction (translation in m, rotation in rad), and which parts were given as amounts."""
    text, amounts = take_amounts(text)
    for pattern, replacement in REWRITES:
        text = re.sub(pattern, replacement, text)
    if re.search(r"\bright now\b|\bback (?:up|off)\b", text):
        raise UnclearError("'right now' and 'back up' each have two meanings")
    if _NOT_A_DIRECTION.search(text):
        raise UnclearError("that 'right' may not be a direction; say 'go right' or 'too right'")

    moves: list[_Move] = []
    for clause in re.split(r"[,;:.!&+]|\b(?:and|then|but|also|plus)\b", text):
        words = clause.split()
        own = [amounts.pop(0) for word in words if word == AMOUNT_MARK]
        moves = _add_clause(moves, words, own)
    if not moves:
        raise UnclearError("it names no direction; try 'too left' or 'up 2 cm'")
    return _combine(moves)


def _add_clause(moves: list[_Move], words: list[str], amounts: list[Amount]) -> list[_Move]:
    known = {*DIRECTIONS, *COMMANDS, *STATES, *FILLERS, *SIZES, AMOUNT_MARK}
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

    factor = math.prod({SIZES[word] for word in words if word in SIZES})
    found = _directions(words)
    if not found:
        # "too left, by 2 cm": the size belongs to the clause before.
        if set(words) - FILLERS - {*SIZES, AMOUNT_MARK} or len(amounts) > 1:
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
    found = [at for at, word in enumerate(words) if word in DIRECTIONS]
    return [
        at
        for at, following in zip(found, [*found[1:], None], strict=False)
        if following is None
        or words[at] not in ("far", "further", "farther")
        or "too" in words[at:following]
    ]


def _move(word: str, around: set[str], amount: Amount | None) -> _Move:
    axis, sign = DIRECTIONS[word]
    describes = _describes(word, around)
    if around & (TILT | TILTED) and axis < 3:
        # By where the top of the gripper goes; tilting "up" raises its far side.
        axis, sign = ((4, sign), (3, -sign), (4, -sign))[axis]
    elif axis < 3 and (around & (TURN | TURNED) or (amount and amount.is_angle)):
        if axis != 1:
            raise UnclearError("a turn is left, right, clockwise or counterclockwise; or say tilt")
        axis = 5
    return _Move(axis, -sign if describes else sign, describes, amount)


def _describes(word: str, around: set[str]) -> bool | None:
    if around & {"not", "enough"}:
        if {"not", "enough"} <= around and "too" not in around:
            return False
        if around & {"so", "as", "that"} and not around & {"too", "enough", *ORDERS}:
            return True
        raise UnclearError("it does not say which way to go")
    if around & {"too", "less"}:
        if word in ORDERS or {"too", "less"} <= around:
            raise UnclearError("it does not say which way to go")
        return True
    if word in ORDERS and around & {"is", "are", "it's", "its", "you're", "that's"}:
        raise UnclearError("it could be a report or a request")
    if word in ORDERS or around & {*COMMANDS, "further", "farther"}:
        return False
    if word in ("right", "close", "near") and around & STATES and not around & _DEGREES:
        raise UnclearError(f"that may be praise; say 'too {word}' if it is not")
    if around & STATES or (word in PLACES and around & {*SIZES, AMOUNT_MARK}):
        return True
    if word in PLACES or around & {"going", "moving", "so", "as", "far"}:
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
