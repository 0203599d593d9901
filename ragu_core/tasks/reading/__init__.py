"""From a task's text to its steps. docs/instructions.md lists what is understood."""

from ragu_core.errors import InputError
from ragu_core.tasks.reading.sentences import read_words
from ragu_core.tasks.reading.written import read_written
from ragu_core.tasks.skills import skills
from ragu_core.tasks.step import MAX_STEPS, Step, check_task_length
from ragu_core.tasks.text import is_written


def read_task(text: str) -> tuple[Step, ...]:
    """The steps of a task, given in words or in YAML. Raises `InputError` if it is unclear."""
    check_task_length(text)
    wordings = tuple(skill.wording for skill in skills().values() if skill.wording)
    if is_written(text):
        steps = read_written(text, wordings)
    else:
        try:
            steps = read_words(text, wordings)
        except InputError as error:
            raise InputError(f"cannot read the task {text[:200]!r}: {error}") from None
    if not 0 < len(steps) <= MAX_STEPS:
        raise InputError(f"the task has {len(steps)} steps; it must have from 1 to {MAX_STEPS}")
    return tuple(steps)
