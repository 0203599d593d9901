"""Cutting a task into clauses, each with one verb."""

import difflib
import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

from ragu_core.errors import InputError
from ragu_core.tasks.reading import vocabulary as words

HOW = (
    "say it like 'put the banana in the bowl', or point at a pixel: "
    "'put the thing at 412,230 in the bowl'"
)
_MAX_CLAUSE_WORDS = 50
_SIDES = "left|right|top|bottom|upper|lower|front|back"
_REWRITES = (
    (r"\b(\d{1,5}) ?, ?(\d{1,5})\b", r"\1 \2"),
    (r"(?:[;!?\n]|\.(?!\d))+", " then "),
    (r",", " , "),
    (r"[^\w,.'\- ]|_|(?<!\w)['-]|['-](?!\w)", " "),
    (rf"\b({_SIDES})[- ]most\b", r"\1most"),
    (rf"\b({_SIDES})-", r"\1 "),
    (r"\s+", " "),
    (r"\b(?:(?:can|could|would|will) you|i (?:want|need|would like|'d like) you to)\b", ""),
    (r"\b(?:please|kindly|carefully|gently|slowly|safely|thanks|thank you|for me|now)\b", ""),
    (r"\s+", " "),
    (r"\b(?:after that|afterwards?|finally|lastly)\b|\bnext(?= ,)", "then"),
    (r"(^ ?|\bthen )(?:first(?:ly)?|next(?! to)|robot)\b", r"\1"),
    (r" first(?= ,| and| then)", ""),
    (r"\b(?:fully|completely) (?=open|close|shut)", ""),
    (r"\bthe the\b", "the"),
    (r"\b(?:that|which)(?: is| are|'s) ", ""),
    (r"\b(?:sitting|lying|resting|standing|located) (?=on|in|at|next|near|be|to)", ""),
    (r"\b(table|counter) top\b(?! of)", r"\1top"),
    (r"\b(?:the )?table cent(?:er|re)\b", "the middle of the table"),
    (r"\b(left|right) hand (?=side|corner)", r"\1 "),
    (r"\bpick(?: up)? and (place|put)\b", r"\1"),
    (r"(?<!and)(?<!then)(?<!,) (?=(?:put|place) (?:it|them)\b)", " and "),
)
_JOINT = re.compile(r"((?:(?:^| )(?:,|and|then)(?= |$))+)")
_ARM = r"(?:the |your |its )?(left|right) (?:arm|hand|gripper)"
_ARM_PHRASE = re.compile(rf"^(?:use {_ARM} to|{_ARM}) |(?:^| )(?:with|using) {_ARM}(?: ,)?(?= |$)")
_LIFT_IT = re.compile(r"(?:lift|raise)(?: it)?(?: up)?")
"""Between a grasp and what is done with the object, this goes without saying."""
_OBJECT_OPENERS = words.ARTICLES | {"a", "an", "it", "them", "all", "both", "some"}
_NO_VERBS = _OBJECT_OPENERS | {"to", "in", "into", "on", "onto", "back"}


@dataclass(frozen=True)
class Clause:
    """One verb and the words that go with it, in lower case and with no punctuation but commas."""

    verb: str
    rest: str
    arm: Literal["left", "right"] | None = None
    """The arm that the clause named. Those words are not in `rest`."""

    def __str__(self) -> str:
        return f"{self.verb} {self.rest}".strip()


def plain(text: str) -> str:
    """The text without its capitals, politeness and other wording that changes no meaning."""
    text = unicodedata.normalize("NFKC", text).casefold().replace("\u2019", "'")
    # A line break ends a step only if a verb follows, which is the rule for a comma.
    text = re.sub(r"\n\s*(?:\d+[.)] )?|^\d+[.)] ", " , ", text.strip())
    for pattern, replacement in _REWRITES:
        text = re.sub(pattern, replacement, text)
    return re.sub(r"^(?:(?:,|and|then) )+|(?: (?:,|and|then))+$", "", " ".join(text.split()))


def split_clauses(text: str, skill_verbs: Collection[str]) -> list[Clause]:
    """Raises InputError for a condition, a negation, or words that are no command."""
    text = plain(text)
    if condition := next((word for word in text.split() if word in words.CONDITIONS), None):
        raise InputError(
            f"{condition!r} is not understood; say only what to do, in the order to do it"
        )
    verbs = {*skill_verbs, *words.VERBS, *words.GRASPING, *words.TRAVELLING}
    first, *others = _JOINT.split(text)
    parts = [first]
    for joint, part in zip(others[::2], others[1::2], strict=True):
        is_only_an_arm = not _ARM_PHRASE.sub("", f"{parts[-1]} ").strip()
        if is_only_an_arm:
            parts[-1] += part
        elif _begins_with_verb(part, verbs) or (
            "then" in joint and part.strip().partition(" ")[0] not in _NO_VERBS
        ):
            parts.append(part.strip())
        else:
            parts[-1] += joint.replace("and then", "and").replace("then", "and") + part
    clauses = [_clause(part, verbs, skill_verbs) for part in parts]
    return [
        clause
        for index, clause in enumerate(clauses)
        if not (0 < index < len(clauses) - 1 and _LIFT_IT.fullmatch(str(clause)))
    ]


def _is_noun_phrase(text: str) -> bool:
    return text.strip().partition(" ")[0] in _OBJECT_OPENERS


def _begins_with_verb(text: str, verbs: Collection[str]) -> bool:
    first, _, rest = _ARM_PHRASE.sub("", text.strip()).strip().partition(" ")
    if first in verbs and first not in words.ALSO_NOUNS:
        return True
    if first in ("open", "close") and not rest.startswith("to "):
        return True
    if first in words.ALSO_NOUNS and rest.partition(" ")[0] in ("up", "down", "off", "out"):
        return True
    is_other_word = first in words.GRAMMAR or first in words.NO_SKILL or first in words.POSITIONS
    return first.isalpha() and not is_other_word and _is_noun_phrase(rest)


def _clause(text: str, verbs: Collection[str], skill_verbs: Collection[str]) -> Clause:
    if len(text.split()) > _MAX_CLAUSE_WORDS:
        raise InputError(f"a step is longer than {_MAX_CLAUSE_WORDS} words; {HOW}")
    arm: Literal["left", "right"] | None = None
    if len(named := list(_ARM_PHRASE.finditer(text))) == 1:
        arm = "left" if "left" in named[0].groups() else "right"
        text = _ARM_PHRASE.sub("", text).strip(" ,")
    verb, _, rest = text.partition(" ")
    if verb not in verbs and verb not in words.ALSO_NOUNS:
        if meant := difflib.get_close_matches(verb, [*skill_verbs, *words.GRASPING], 1, 0.8):
            raise InputError(f"{verb!r} is not a known verb; did you mean {meant[0]!r}?")
        if not _begins_with_verb(text, verbs):
            raise InputError(f"cannot tell what to do from {text!r}; {HOW}")
    return Clause(verb, rest, arm)
