"""A task whose steps are written out in YAML, in a file or on one line."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal

from pydantic import field_validator

from ragu_core.errors import InputError, unknown
from ragu_core.perception.references import Reference
from ragu_core.schema import Record, checked, parse_yaml
from ragu_core.tasks.reading.clauses import plain
from ragu_core.tasks.reading.mentions import with_noun
from ragu_core.tasks.reading.names import read_object
from ragu_core.tasks.reading.sentences import as_destination, joint_of, read_words, spelt_out
from ragu_core.tasks.step import POLICY, Step, Wording

_KEYS_OF_FORM = {
    "move": ({"object", "relation", "destination"}, set()),
    "furniture": ({"object"}, {"joint"}),
    "tool": ({"destination"}, {"object"}),
    "object": ({"object"}, set()),
    POLICY: ({"words"}, set[str]()),
}
"""The keys that a step must have, and those that it may have besides `arm` and `words`."""


class _WrittenStep(Record):
    skill: str
    object: str | None = None
    relation: str | None = None
    destination: str | None = None
    joint: Literal["sliding", "hinged"] | None = None
    arm: Literal["left", "right"] | None = None
    words: str | None = None

    @field_validator("relation", mode="before")
    @classmethod
    def _on_is_a_word(cls, value: Any) -> Any:
        """YAML reads a bare `on` as true."""
        return "on" if value is True else value


class _WrittenTask(Record):
    version: Literal[1] = 1
    steps: list[Any]


def read_written(text: str, wordings: Sequence[Wording]) -> list[Step]:
    data = parse_yaml(text, "the task")
    task = checked(_WrittenTask, {"steps": data} if isinstance(data, list) else data, "the task")
    steps = []
    for number, item in enumerate(task.steps, 1):
        try:
            if isinstance(item, str):
                steps += read_words(item, wordings)
            elif isinstance(item, dict):
                steps.append(_step(checked(_WrittenStep, item, ""), wordings))
            else:
                raise InputError("expected words, or keys such as `skill` and `object`")
        except InputError as error:
            raise InputError(f"step {number} of the task: {error}") from None
    return steps


def _step(written: _WrittenStep, wordings: Sequence[Wording]) -> Step:
    by_skill = {each.skill: each for each in wordings}
    if written.skill not in (*by_skill, POLICY):
        raise unknown("skill", written.skill, (*by_skill, POLICY))
    wording = by_skill.get(written.skill)
    needed, optional = _KEYS_OF_FORM[wording.form if wording else POLICY]
    given = {key for key, value in written if value and value.strip()}
    if missing := needed - given:
        raise InputError(f"{written.skill} needs `{min(missing)}`")
    if extra := given - needed - optional - {"skill", "arm", "words"}:
        raise InputError(f"{written.skill} takes no `{min(extra)}`")
    step = _skilled(written, wording) if wording else Step(POLICY, "")
    return replace(step, words=written.words or step.words, arm=written.arm)


def _skilled(written: _WrittenStep, wording: Wording) -> Step:
    skill, verb = wording.skill, wording.verbs[0]
    if wording.form == "tool":
        place = replace(_reference(written.destination), form="flat")
        tool = _reference(written.object) if written.object else None
        return Step(
            skill, f"{verb} the {place}" + (f" with the {tool}" if tool else ""), tool, place
        )
    thing = _reference(written.object)
    if wording.form == "move":
        relation = (written.relation or "").replace(" ", "-")
        if relation not in wording.relations:
            raise unknown("relation", relation, wording.relations)
        place = _reference(written.destination)
        if place == thing:
            raise InputError(f"it does not say which {thing} is which")
        said = spelt_out(verb, thing, relation, place)
        return Step(skill, said, thing, as_destination(place), relation)
    if wording.form == "object":
        return Step(skill, f"{verb} the {thing}", thing)
    if thing.pixel:
        raise InputError("it points at a pixel; a drawer or a door has to be named")
    if not (joint := written.joint or joint_of(thing)):
        raise InputError(f"say how the {thing} moves, with `joint: sliding` or `joint: hinged`")
    return Step(skill, f"{verb} the {thing}", replace(thing, form="furniture"), joint=joint)


def _reference(text: str | None) -> Reference:
    if reference := read_object(plain(text or "")):
        return with_noun(reference, [])
    raise InputError(f"{text!r} does not name one object; say it like 'the left cup on the tray'")
