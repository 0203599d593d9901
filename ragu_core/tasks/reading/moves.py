"""Where, in "the cup on the tray into the box", the object ends and the destination begins."""

import re
from dataclasses import dataclass

from ragu_core.errors import InputError
from ragu_core.perception.references import Reference
from ragu_core.tasks.reading import vocabulary as words
from ragu_core.tasks.reading.names import is_table, noun_of, read_object, read_objects, splits

IT = Reference("it")
"""Stands for "it", "them" or an object left unsaid, until the earlier steps say what that is."""

_SIDES_OF = {
    f"{preposition} {article}{side} side of": f"{side}-of"
    for preposition in ("on", "to", "at")
    for article in ("the ", "")
    for side in ("left", "right")
}
_BESIDE = ("next-to", "left-of", "right-of", "in-front-of", "behind", "between")
_RELATIONS = {**words.PLACES, **words.GOALS, **_SIDES_OF}
_PARTICLE = re.compile(r"(?:^| )(?:back|down|over|up|away|directly|right|just|to)$")
_PRONOUN = re.compile(r"(?:it|them|them both|both|both of them)?")


@dataclass(frozen=True)
class Move:
    """One reading of a clause that moves something."""

    objects: tuple[Reference, ...]
    relation: str
    destination: Reference


def read_moves(verb: str, text: str) -> list[Move]:
    """What follows the verb, as one move or as "the cup in the box and the fork on the tray".

    It is empty if the words name no object and destination. Raises InputError if they can be
    read in two ways.
    """
    text = re.sub(r"^(?:back|down|away|over) ", "", text)
    for first, _, rest in splits(text, {"and": "", ", and": "", ",": ""}):
        if move := _only_move(verb, first):
            if not (others := read_moves(verb, rest)):
                break
            if IT in others[0].objects:
                return []
            if any(each.related for each in others[0].objects[0].qualifiers):
                raise InputError(f"{text!r} can be read in two ways; give each step its own verb")
            return [move, *others]
    move = _only_move(verb, text)
    return [move] if move else []


def _only_move(verb: str, text: str) -> Move | None:
    readings = {}
    for before, phrase, after in splits(text, _RELATIONS):
        if move := _reading(verb, before, phrase, after):
            readings[move] = phrase
    if verb in words.TRAVELLING:
        readings = {move: each for move, each in readings.items() if _is_goal(each)} or readings
    if possible := [move for move in readings if not _cannot_be_there(move.destination)]:
        readings = {move: readings[move] for move in possible}
    if len(readings) > 1:
        first, second, *_ = readings
        raise InputError(
            f"it is unclear whether the {first.objects[0]} goes to the {first.destination}, or "
            f"the {second.objects[0]} to the {second.destination}; say it like 'pick up the cup "
            "on the tray and put it in the box'"
        )
    return next(iter(readings), None)


def _is_goal(phrase: str) -> bool:
    return phrase in words.GOALS or phrase.startswith("to ")


def _reading(verb: str, before: str, phrase: str, after: str) -> Move | None:
    relation = _RELATIONS[phrase]
    if not _is_goal(phrase) and _says_where_it_is(verb, before, relation, after):
        return None
    if _ends_in_a_direction(verb, before, phrase):
        return None
    if relation in _BESIDE:
        # "On the table next to the jug" is one place.
        tables = "|".join(words.TABLES)
        before = re.sub(rf"(?:^| )on(?:to)? (?:the )?(?:{tables})(?: ,)?$", "", before)
    objects = _objects(before) or _objects(_PARTICLE.sub("", before))
    destination = _destination(phrase, after)
    if not objects or destination is None:
        return None
    noun = noun_of(destination)
    if phrase in _SIDES_OF and noun in words.AREAS:
        return None
    if verb in words.PUSHING and relation == "on" and not _is_flat(destination):
        return None  # nothing is pushed up onto a cup
    if is_table(destination):
        is_plain = all(each.kind == "any" for each in destination.qualifiers)
        if not is_plain or relation in _BESIDE or re.search("middle|cent", phrase):
            return None
        if verb in words.TRAVELLING and phrase == "on":
            return None  # it is moved about on the table
        return Move(objects, "under" if relation == "under" else "on", destination.bare)
    if relation == "to" or re.search("middle|cent", phrase):
        relation = _usual_relation(verb, destination, is_middle=phrase != "to")
    return Move(objects, relation, destination)


def _says_where_it_is(verb: str, before: str, relation: str, after: str) -> bool:
    """Whether "on" describes the object, as in "move the cup on the tray to the left"."""
    if verb not in words.TRAVELLING:
        return verb in words.GRASPING
    if re.search(r"\bto the (?:left|right|front|back)\b", after):
        return True
    return relation not in _BESIDE and any(splits(before, words.SOURCES))


def _ends_in_a_direction(verb: str, before: str, phrase: str) -> bool:
    """Whether the last words say which way to go, as in "move the cup to the left on the tray"."""
    last = before.rpartition(" ")[2]
    if phrase in ("left of", "right of") and last in words.POSITIONS:
        return True  # "to the front right of"
    if verb not in words.TRAVELLING:
        return False
    if re.search(rf"\bto (?:the )?(?:far )?(?:{'|'.join(words.POSITIONS)})(?: \w+)?$", before):
        return True
    return phrase in ("on", "in") and bool(_PARTICLE.search(before))


def _is_flat(place: Reference) -> bool:
    return bool(place.pixel) or noun_of(place) in words.SUPPORTS


def _cannot_be_there(destination: Reference) -> bool:
    """A stove is never in a basket, so "the pan on the stove in the basket" has one reading."""
    places = [each.related[0] for each in destination.qualifiers if each.kind in ("in", "on")]
    return noun_of(destination) in words.LARGE and any(
        noun_of(each) in words.CONTAINERS | words.SUPPORTS
        and noun_of(each) not in words.LARGE | words.TABLES
        for each in places
    )


def _objects(text: str) -> tuple[Reference, ...]:
    return (IT,) if _PRONOUN.fullmatch(text) else read_objects(text)


def _destination(phrase: str, text: str) -> Reference | None:
    if text == "it" or (not text and phrase in ("inside", "in")):
        return IT
    if _RELATIONS[phrase] == "between":
        # No skill goes between two things, so it only matters that this is a reading.
        ends = read_objects(text)
        is_plain = len(ends) == 2 and not any(each.related for each in ends[1].qualifiers)
        return ends[0] if is_plain else None
    return read_object(text)


def _usual_relation(verb: str, destination: Reference, is_middle: bool) -> str:
    """What a bare "to" means. It stays "to" for a thing that holds nothing, such as an apple."""
    noun = noun_of(destination)
    if destination.pixel or noun in words.MARKS:
        return "on"
    if verb in words.PUSHING and not is_middle:
        return "next-to"
    if noun in words.CONTAINERS:
        return "in"
    return "on" if is_middle or noun in words.SUPPORTS else "to"
