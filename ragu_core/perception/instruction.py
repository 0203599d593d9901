"""From the words of a task to its category and the objects that it names."""

import re
from dataclasses import dataclass

from ragu_core.errors import InputError
from ragu_core.perception.references import Reference

MAX_TASK_CHARACTERS = 200

_THE = r"(?:(?:the|an?|this|that|my) )?"
_PUT = "put|place|move|drop|set|transfer|bring|carry|lay|deposit"
_WITH = rf"(?: (?:with|using) {_THE}(?P<thing>.+?))?"
# The first that fits counts.
_FORMS = (
    (
        "pick-and-place",
        rf"(?:{_PUT}|pick up|pick|take|grab|fetch|lift) {_THE}(?P<thing>.+?)(?: up)?"
        rf"(?: (?:from|off|out of) .+?)?(?: (?:and|then|and then) (?:{_PUT}) it)?(?: down| over)?"
        rf" (?:in|into|inside|on top of|on|onto|to) {_THE}(?P<destination>.+?)",
    ),
    ("open", rf"(?:(?:pull |slide )?open|(?:pull|slide|draw) out) {_THE}(?P<thing>.+?)"),
    ("open", rf"(?:pull|slide|draw) {_THE}(?P<thing>.+?) (?:open|out)"),
    ("close", rf"(?:close|shut) {_THE}(?P<thing>.+?)(?: door)?"),
    ("close", rf"(?:push|swing) {_THE}(?P<thing>.+?)(?: door)? (?:shut|closed)"),
    ("wipe", rf"(?:wipe|clean|mop|scrub)(?: up| off| away)? {_THE}(?P<destination>.+?){_WITH}"),
)
_SURFACES = ("table", "counter", "desk", "surface")
_POINTING = re.compile(r"(?:.* )?at (?:pixel )?(\d{1,5}) (\d{1,5})")
_STEPS = re.compile(
    rf"\b(?:then|after|afterwards|before|both|and (?:{_PUT}|pick|take|open|close|shut|push|pull"
    r"|slide|turn|press|wipe|clean|pour|stack)|and (?:the|an?))\b"
)
_RELATIONS = re.compile(
    r"\b(?:next|beside|near|nearest|close|closer|closest|between|behind|under|underneath|below"
    r"|above|beneath|against|away|in|on|into|onto|inside|to|of the|that|which|it|them"
    r"|(?:left|right|front|back|side|top|middle|center|centre|corner|edge|end) of)\b"
    r"|^(?:left|right|front|back|side|middle|center|centre)$"
)
_SLIDING = re.compile(r"\b(?:drawers?|sliding)\b")
_DOORS = re.compile(r"\b(?:door|microwave|fridge|refrigerator|cupboard|cabinet|wardrobe|locker)$")
_HOW = (
    "say it like 'put the banana in the bowl', or point at a pixel: "
    "'put the thing at 412,230 in the bowl'"
)


@dataclass(frozen=True)
class Goal:
    category: str
    thing: str = ""
    destination: str = ""

    @property
    def names(self) -> tuple[str, str]:
        """What the detector is asked for."""
        if self.category == "wipe":
            dirt = "spill" if self.destination in _SURFACES else self.destination
            return self.thing or "sponge", dirt
        part = {"open": "handle", "close": "door"}.get(self.category)
        return (f"{self.thing} {part}", self.thing) if part else (self.thing, self.destination)

    @property
    def references(self) -> list[Reference]:
        """The same, for a locator."""
        forms = dict.fromkeys(("open", "close"), ("furniture", "furniture"))
        forms["wipe"] = ("solid", "flat")
        references = []
        for name, form in zip(self.names, forms.get(self.category, ("solid",) * 2), strict=True):
            pixel = pointed_pixel(name)
            words = name.rpartition("at ")[0].strip() if pixel else name
            references.append(Reference(words, pixel=pixel, form=form))
        return references


def check_task_length(text: str) -> None:
    if len(text) > MAX_TASK_CHARACTERS:
        raise InputError(f"the task is longer than {MAX_TASK_CHARACTERS} characters")


def _words_of(text: str) -> str:
    return " ".join(word for word in re.findall(r"[^\W_]+", text.casefold()) if word != "please")


def parse_task(text: str) -> Goal:
    check_task_length(text)
    words = _words_of(text)
    for category, form in _FORMS:
        if match := re.fullmatch(form, words):
            return Goal(category, **match.groupdict(""))
    raise InputError(f"cannot tell what to move where from {text!r}; {_HOW}")


def parse_guidable_task(text: str) -> Goal:
    """Refuses whatever the forms would read as something that was not meant."""
    goal = parse_task(text)
    if goal.category in ("open", "close") and pointed_pixel(goal.thing):
        raise InputError(f"{text!r} points at a pixel; a drawer or a door has to be named")
    # "Pick it up and put it in" is one step.
    words = re.sub(rf"\b(?:and then|and|then) (?:{_PUT}) it\b", "", _words_of(text), count=1)
    if _STEPS.search(words):
        raise InputError(f"{text!r} has several steps or objects; give one task at a time")
    for name in (goal.thing, goal.destination):
        if relation := _RELATIONS.search(name):
            cause = f"says where with {relation[0]!r}, and only 'in' and 'on' are understood"
            raise InputError(f"{text!r} {cause}; {_HOW}")
    if goal.category == "open" and not _SLIDING.search(goal.thing):
        raise InputError(f"{text!r} does not name a drawer, and only a drawer can be opened")
    if goal.category == "close" and not (_DOORS.search(goal.thing) or "door" in words):
        raise InputError(f"{text!r} does not name a hinged door, and only that can be closed")
    if goal.thing == goal.destination:
        raise InputError(f"{text!r} does not say which {goal.thing} is which; {_HOW}")
    return goal


def pointed_pixel(name: str) -> tuple[int, int] | None:
    """The column and row in a name such as "thing at 412 230"."""
    match = _POINTING.fullmatch(name)
    return (int(match[1]), int(match[2])) if match else None
