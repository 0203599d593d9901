"""A task as it travels on topics and in bags: one line, of words or of steps in YAML."""

import json
import re
from pathlib import Path

from ragu_core.errors import InputError
from ragu_core.schema import read_any_yaml
from ragu_core.tasks.step import check_task_length


def is_written(text: str) -> bool:
    """Whether the steps are written out in YAML, and not said in words."""
    return bool(re.match(r"""\s*(?:[\[{#]|- |---|["']?(?:steps|version)["']?:)""", text))


def task_text(task: object) -> str:
    """The one line that stands for a task on a topic and in a bag.

    `task` is words, which pass through, the path of a YAML file, or what such a file holds.
    """
    if isinstance(task, str):
        if not task.lower().endswith((".yaml", ".yml")):
            return task
        path = Path(task).expanduser()
        task = read_any_yaml(path)
        if not task or not isinstance(task, list | dict):
            raise InputError(f"{path} holds no steps; expected `steps:` and a list")
    try:
        text = json.dumps(task, ensure_ascii=False)
    except TypeError as error:
        raise InputError(f"a task's steps hold only text: {error}") from None
    check_task_length(text)
    return text
