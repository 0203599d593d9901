"""From the words of a task to the objects that it names."""

import re
from dataclasses import dataclass

from ragu_core.errors import InputError

MAX_TASK_CHARACTERS = 200

_THE = r"(?:(?:the|an?|this|that|my) )?"
_PICK_AND_PLACE = re.compile(
    rf"(?:please )?(?:put|place|move|drop|set|pick up|pick|take|grab) {_THE}(?P<thing>.+?)"
    r"(?: up)?(?: (?:and|then|and then) (?:put|place|move|drop|set) it)?(?: down)?"
    rf" (?:in|into|inside|on top of|on|onto|to) {_THE}(?P<destination>.+?)(?: please)?"
)


@dataclass(frozen=True)
class Goal:
    thing: str
    destination: str


def check_task_length(text: str) -> None:
    if len(text) > MAX_TASK_CHARACTERS:
        raise InputError(f"the task is longer than {MAX_TASK_CHARACTERS} characters")


def parse_task(text: str) -> Goal:
    check_task_length(text)
    match = _PICK_AND_PLACE.fullmatch(" ".join(re.findall(r"[^\W_]+", text.casefold())))
    if not match:
        raise InputError(
            f"cannot tell what to move where from {text!r}; say it like "
            "'put the banana in the bowl'"
        )
    return Goal(match["thing"], match["destination"])
