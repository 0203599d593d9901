"""What "it", "the blue one" and a second "the drawer" refer to."""

from dataclasses import replace

from ragu_core.errors import InputError
from ragu_core.perception.references import Reference
from ragu_core.tasks.reading import vocabulary as words
from ragu_core.tasks.reading.names import noun_of
from ragu_core.tasks.step import Step

_ADJECTIVES = words.COLOURS | words.SIZES | {"open", "closed", "empty"}


def objects_of(step: Step) -> list[Reference]:
    return [each for each in (step.object, step.destination) if each]


def as_named_before(reference: Reference, earlier: list[Step]) -> Reference:
    """The earlier steps' own reference, if this one is the same object said more briefly."""
    if reference.pixel or reference.member:
        return reference
    same = set()
    for step in earlier:
        for other in objects_of(step):
            if reference.words not in (other.words, _without_adjectives(other)) or other.member:
                continue
            # "The cup on the tray" may be where an earlier step put it.
            places = [each.related for each in reference.qualifiers]
            was_put_there = other == step.object and places == [(step.destination,)]
            if was_put_there or set(reference.qualifiers) <= set(other.qualifiers):
                same.add(other)
    is_any = any(each.kind == "any" for each in reference.qualifiers)
    return same.pop() if len(same) == 1 and not is_any else reference


def with_noun(reference: Reference, mentioned: list[Reference]) -> Reference:
    """Spells out "the blue one", from the thing that it is contrasted with."""
    qualifiers = tuple(
        replace(each, related=tuple(with_noun(other, [reference]) for other in each.related))
        for each in reference.qualifiers
    )
    reference = replace(reference, qualifiers=qualifiers)
    *adjectives, noun = reference.words.split()
    if noun != "one" or reference.pixel:
        return reference
    mentioned = [each for each in mentioned if noun_of(each) != "one"]
    if adjectives:
        alike = [each for each in mentioned if each.words != _without_adjectives(each)]
        names = {_without_adjectives(each) for each in alike or mentioned}
    else:
        alike = [each for each in mentioned if each.qualifiers]
        names = {each.words for each in alike or mentioned}
    if len(names) != 1:
        raise InputError(f"it is unclear what kind of thing 'the {reference}' is; name it")
    return replace(reference, words=" ".join([*adjectives, *names]))


def place_meant(relation: str, mentioned: list[Reference]) -> Reference:
    """The "it" of "put the cup in it", among the things that the last step mentioned."""
    if relation == "in" and len(mentioned) > 1:
        mentioned = [each for each in mentioned if noun_of(each) in words.CONTAINERS]
    if len(mentioned) != 1:
        raise InputError("it is unclear what 'it' is; name the destination")
    (place,) = mentioned
    noun = noun_of(place)
    if noun == "door" or (noun == "drawer" and relation != "in"):
        # Nothing goes in a door or on a drawer: the furniture that it belongs to is meant.
        for qualifier in place.qualifiers:
            if qualifier.kind == "part-of":
                return qualifier.related[0]
        if (whole := place.words.rpartition(" ")[0]).rpartition(" ")[2] in words.HINGED:
            return Reference(whole, form=place.form)
        raise InputError(f"it is unclear what is meant by '{relation} it'; name the destination")
    return place


def _without_adjectives(reference: Reference) -> str:
    *adjectives, noun = reference.words.split()
    return " ".join([*(each for each in adjectives if each not in {*_ADJECTIVES, "and"}), noun])
