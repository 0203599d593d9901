"""From a noun phrase, such as "the left bowl on the stove", to the objects that it names.

A name is only ever adjectives and nouns. A phrase with any other word left over is not read at all.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import lru_cache

from ragu_core.perception.references import Qualifier, Reference
from ragu_core.tasks.reading import vocabulary as words

_MAX_NAME_WORDS = 7
_NOUNS_IN_LY = ("jelly", "lily", "butterfly", "fly", "dolly", "assembly", "curly", "supply")
_IRREGULAR_PLURALS = {"knives": "knife", "shelves": "shelf", "loaves": "loaf", "mice": "mouse"}
_POSITION = "|".join(words.POSITIONS)
_SIDE = re.compile(
    rf"(?:on|at|in|to|from) (?:the )?(?:far |very )?(?P<sides>(?:(?:{_POSITION}) ?){{1,2}})\b"
    rf"(?: ?side)?(?: ?of (?:the )?(?:{'|'.join(sorted(words.TABLES))}))?(?: |$)(?! ?of\b)"
)
_PIXEL = re.compile(r"(?:(?P<name>.+) )?at (?:pixel )?(?P<column>\d{1,5}) (?P<row>\d{1,5})")
_LINKS = {**words.PLACES, **words.NEAREST, "of": "part-of"}


def splits(text: str, phrases: Mapping[str, str]) -> Iterator[tuple[str, str, str]]:
    """Each way to cut the text at one of the phrases: what is before, the phrase, what is after.

    A phrase that is only part of a longer one, as "on" is of "on top of", does not count.
    """
    choices = "|".join(sorted(phrases, key=len, reverse=True))
    for match in re.finditer(rf"(?<!\S)(?:{choices})(?!\S)", text):
        yield text[: match.start()].strip(), match[0], text[match.end() :].strip()


def noun_of(reference: Reference) -> str:
    """The word that says what kind of thing it is: "bag" for "red bag of rice"."""
    return re.split(" of | with ", reference.words)[0].rpartition(" ")[2]


def is_table(reference: Reference) -> bool:
    return noun_of(reference) in words.TABLES


def is_plural(word: str) -> bool:
    if word in words.ONE_PIECE or word in words.GRAMMAR or word in words.PLACES:
        return False
    return word in _IRREGULAR_PLURALS or bool(re.search(r"[^sui']s$", word))


def is_adverb(word: str) -> bool:
    return word.endswith("ly") and word not in _NOUNS_IN_LY


def read_objects(text: str) -> tuple[Reference, ...]:
    """Each object of "the cup", "both pots" or "the cup and the fork"; none if unreadable."""
    if objects := _counted(text):
        return objects
    for first, _, rest in splits(text.removeprefix("both "), {"and": "", ", and": "", ",": ""}):
        # In "the red and blue cups", the first part is no object.
        if first.rpartition(" ")[2] in words.COLOURS - {"orange"} | words.SIZES:
            continue
        if objects := _counted(first):
            others = read_objects(rest)
            return (*objects, *others) if others else ()
    return ()


def read_object(text: str) -> Reference | None:
    """The one object that the text names, or None."""
    objects = _counted(text)
    return objects[0] if len(objects) == 1 else None


def _counted(text: str) -> tuple[Reference, ...]:
    """One object, or each of "the two cups"."""
    count, is_plural_form = 1, False
    is_any = text.partition(" ")[0] in words.INDEFINITE
    numbers = "|".join(words.COUNTS)
    if match := re.match(r"(?:any )?one of the ", text):
        is_plural_form = True
    elif match := re.match(r"both (?:of )?(?:the )?", text):
        count, is_plural_form = 2, True
    elif match := re.match(rf"(all (?:the )?|the )?({numbers}) ", text):
        count, is_plural_form, is_any = words.COUNTS[match[2]], True, not match[1]
    reference = _described(text[match.end() :] if match else text, is_plural_form)
    if reference is None:
        return ()
    if is_any and not reference.pixel:
        reference = _qualified(reference, Qualifier("any"))
    if count == 1:
        return (reference,)
    return tuple(replace(reference, member=(index, count)) for index in range(count))


@lru_cache(maxsize=1024)  # a long phrase asks about the same endings again and again
def _described(text: str, plural: bool) -> Reference | None:
    """A name, and whatever follows it to say which one."""
    if pixel := _PIXEL.fullmatch(text):
        name = _named(pixel["name"] or "", plural)
        if name is None and pixel["name"] not in (None, *words.ARTICLES):
            return None
        place = (int(pixel["column"]), int(pixel["row"]))
        return Reference(name.words if name else "thing", pixel=place)
    for before, phrase, after in splits(text, words.SOURCES):
        if not _SIDE.fullmatch(f"{phrase} {after}"):
            return _from(_described(before, plural), words.SOURCES[phrase], read_object(after))
    tokens = text.split()
    for length in range(min(len(tokens), 2 * _MAX_NAME_WORDS), 0, -1):
        if name := _named(" ".join(tokens[:length]), plural):
            qualifiers = _qualifiers(" ".join(tokens[length:]))
            if qualifiers is not None:
                return _as_drawer(_qualified(name, *qualifiers))
    return None


def _from(thing: Reference | None, kind: str, source: Reference | None) -> Reference | None:
    if thing is None or source is None:
        return None
    if kind == "from":
        is_inside = noun_of(source) in words.CONTAINERS and noun_of(thing) not in ("lid", "cover")
        kind = "in" if is_inside else "on"
    return _qualified(thing, Qualifier(kind, (source,)))


def _qualifiers(text: str) -> tuple[Qualifier, ...] | None:
    """What follows a name. Each phrase describes the object just before it."""
    if not text:
        return ()
    if (side := _SIDE.match(text)) and (rest := _qualifiers(text[side.end() :])) is not None:
        return (*(Qualifier(words.POSITIONS[each]) for each in side["sides"].split()), *rest)
    before, phrase, after = next(splits(text, _LINKS), (text, "", ""))
    if before:
        return None
    kind = _LINKS[phrase]
    if kind == "between":
        ends = read_objects(after)
        return (Qualifier(kind, tuple(ends)),) if len(ends) == 2 else None
    other = read_object(after)
    if other is None or (phrase == "by" and noun_of(other) in words.FEATURES):
        return None
    if is_table(other):
        # "The cup on the table near the jug": it is the cup that is near the jug.
        own = Qualifier("on", (other.bare,))
        return (own, *other.qualifiers) if kind in ("on", "in") else None
    return (Qualifier(kind, (other,)),)


def _named(text: str, plural: bool) -> Reference | None:
    """An article, adjectives and a noun. Adjectives of position become qualifiers."""
    name, _, feature = text.partition(" with ")
    tokens = name.split()
    if len(tokens) > 1 and tokens[0] in words.ARTICLES | words.INDEFINITE:
        del tokens[0]
    if "of" in tokens and any(each in words.POSITIONS for each in tokens[tokens.index("of") - 1 :]):
        return None
    sides = [each for each in tokens[:-1] if each in words.POSITIONS]
    tokens = [each for each in tokens[:-1] if each not in words.POSITIONS] + tokens[-1:]
    if not _is_name(tokens):
        return None
    noun = tokens.index("of") - 1 if "of" in tokens else len(tokens) - 1
    if "of" in tokens and tokens[noun] in words.PARTS:
        return None
    if is_plural(tokens[noun]) != plural and tokens[noun] not in words.DIRT:
        return None
    if plural:
        tokens[noun] = _singular(tokens[noun])
    if feature:
        described = [each for each in feature.split() if each not in ("the", "a", "an")]
        if not _is_name(described) or described[-1] not in words.FEATURES:
            return None
        tokens += ["with", *described]
    return Reference(" ".join(tokens), tuple(Qualifier(words.POSITIONS[each]) for each in sides))


def _is_name(tokens: list[str]) -> bool:
    if not 0 < len(tokens) <= _MAX_NAME_WORDS or "of" in (tokens[0], tokens[-1]):
        return False
    if tokens[-1] in words.POSITIONS and (tokens[-1] != "top" or len(tokens) == 1):
        return False
    # "Open" and "closed" are adjectives at the front of a name. Later they begin another clause.
    if {"open", "close", "closed", "shut"} & set(tokens[1:] or tokens):
        return False
    for index, word in enumerate(tokens):
        if word == "and" and 0 < index < len(tokens) - 1:
            first, second = tokens[index - 1], tokens[index + 1]
            are_colours = {first, second} <= words.COLOURS and index + 2 < len(tokens)
            if not are_colours and f"{first} and {second}" not in words.PAIRED_NAMES:
                return False
        elif word in words.GRAMMAR or word in words.NO_SKILL or word == "," or is_adverb(word):
            return False
    return True


def _singular(word: str) -> str:
    if word in _IRREGULAR_PLURALS:
        return _IRREGULAR_PLURALS[word]
    if re.search(r"(?:ss|x|ch|sh|ato|ango)es$", word):
        return word[:-2]
    if word.endswith("ies") and word not in ("cookies", "pies", "ties", "plushies", "brownies"):
        return f"{word[:-3]}y"
    return word[:-1]


def _qualified(reference: Reference, *qualifiers: Qualifier) -> Reference:
    return replace(reference, qualifiers=(*reference.qualifiers, *qualifiers))


def _as_drawer(reference: Reference) -> Reference:
    """A "layer" of a cabinet, or of "the drawer", is one drawer."""
    wholes = [each for each in reference.qualifiers if each.kind == "part-of"]
    if reference.words != "layer" or not wholes:
        return reference
    whole = noun_of(wholes[0].related[0])
    if whole == "drawer":
        others = tuple(each for each in reference.qualifiers if each not in wholes)
        return Reference("drawer", others)
    return replace(reference, words="drawer") if whole == "cabinet" else reference
