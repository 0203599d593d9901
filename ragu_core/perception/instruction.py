"""From the words of a task to its category and the objects that it names."""

import re
from dataclasses import dataclass

from ragu_core.errors import InputError

MAX_TASK_CHARACTERS = 200

_THE = r"(?:(?:the|an?|this|that|my) )?"
_FORMS = {
    "pick-and-place": (
        rf"(?:put|place|move|drop|set|pick up|pick|take|grab) {_THE}(?P<thing>.+?)"
        r"(?: up)?(?: (?:and|then|and then) (?:put|place|move|drop|set) it)?(?: down)?"
        rf" (?:in|into|inside|on top of|on|onto|to) {_THE}(?P<destination>.+?)"
    ),
    "open": rf"(?:pull )?open {_THE}(?P<thing>.+?)",
    "close": rf"(?:close|shut) {_THE}(?P<thing>.+?)",
    "wipe": rf"(?:wipe|clean) {_THE}(?P<destination>.+?)(?: with {_THE}(?P<thing>.+?))?",
}
_POINTING = re.compile(r"(?:.* )?at (?:pixel )?(\d{1,5}) (\d{1,5})")
_HOW = (
    "say it like 'put the banana in the bowl', or point at a pixel: "
    "'put the thing at 412,230 in the bowl'"
)


@dataclass(frozen=True)
class Goal:
    category: str
    thing: str = ""
    destination: str = ""


def check_task_length(text: str) -> None:
    if len(text) > MAX_TASK_CHARACTERS:
        raise InputError(f"the task is longer than {MAX_TASK_CHARACTERS} characters")


def parse_task(text: str) -> Goal:
    check_task_length(text)
    words = " ".join(word for word in re.findall(r"[^\W_]+", text.casefold()) if word != "please")
    for category, form in _FORMS.items():
        if match := re.fullmatch(form, words):
            return Goal(category, **match.groupdict(""))
    raise InputError(f"cannot tell what to move where from {text!r}; {_HOW}")


def parse_guidable_task(text: str) -> Goal:
    goal = parse_task(text)
    if goal.category != "pick-and-place":
        raise InputError(f"{text!r} is {goal.category}, and guidance follows pick-and-place only")
    if goal.thing == goal.destination:
        raise InputError(f"{text!r} does not say which {goal.thing} is which; {_HOW}")
    return goal


def pointed_pixel(name: str) -> tuple[int, int] | None:
    """The column and row in a name such as "thing at 412 230"."""
    match = _POINTING.fullmatch(name)
    return (int(match[1]), int(match[2])) if match else None
