"""From a task in words to its steps.

A clause becomes a skill's step if all of its words are accounted for. It is left to the policy if
it asks for something that no skill does, and refused if its meaning is unclear.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from ragu_core.errors import InputError
from ragu_core.perception.references import Qualifier, Reference
from ragu_core.tasks.reading import vocabulary as words
from ragu_core.tasks.reading.clauses import HOW, Clause, split_clauses
from ragu_core.tasks.reading.mentions import as_named_before, objects_of, place_meant, with_noun
from ragu_core.tasks.reading.moves import IT, Move, read_moves
from ragu_core.tasks.reading.names import (
    is_adverb,
    is_plural,
    noun_of,
    read_object,
    read_objects,
    splits,
)
from ragu_core.tasks.step import POLICY, Step, Wording

_PARTICLES = "up|down|out|off|on|away"
_LET_GO = re.compile(r"(?:release|drop|leave|let go)(?: of)?(?: it)?(?: there)?")
_PRONOUN = re.compile(r"\b(?:it|them)\b")


def read_words(text: str, wordings: Sequence[Wording]) -> list[Step]:
    verbs = {verb.partition(" ")[0] for wording in wordings for verb in wording.verbs}
    clauses = split_clauses(text, verbs)
    reader = _Reader(wordings)
    while clauses:
        clauses = clauses[reader.read(clauses) :]
    if len(reader.steps) == 1:
        return [replace(reader.steps[0], words=text.strip())]
    return reader.steps


def joint_of(furniture: Reference) -> Literal["sliding", "hinged"] | None:
    """How it opens, if its name says so."""
    noun, adjectives = noun_of(furniture), furniture.words.split()[:-1]
    if noun == "drawer" or (noun == "door" and "sliding" in adjectives):
        return "sliding"
    if noun in words.HINGED and not {"file", "filing"} & {*adjectives}:
        return "hinged"
    return None


def as_destination(reference: Reference) -> Reference:
    is_furniture = joint_of(reference) and not reference.pixel
    return replace(reference, form="furniture") if is_furniture else reference


def spelt_out(verb: str, thing: Reference, relation: str, destination: Reference) -> str:
    place = relation.replace("-", " ")
    if relation in ("left-of", "right-of"):
        place = f"to the {place}"
    return f"{verb} the {thing} {place} the {destination}"


class _Reader:
    """Reads clauses in turn, and remembers what the earlier ones mentioned."""

    def __init__(self, wordings: Sequence[Wording]) -> None:
        self.steps: list[Step] = []
        self._wordings = wordings
        self._last_mentioned: list[Reference] = []

    def read(self, clauses: list[Clause]) -> int:
        """Adds the steps that the first clauses make, and returns how many clauses that took."""
        first = clauses[0]
        if used := self._read_grasp_and_use(clauses):
            return used
        if _LET_GO.fullmatch(str(first)) and self.steps and self.steps[-1].relation:
            return 1
        if self._continues_the_policy(first):
            self.steps[-1] = replace(self.steps[-1], words=f"{self.steps[-1].words} and {first}")
        elif steps := self._skilled(first):
            self._add(steps)
        else:
            self._leave_to_policy([first])
        return 1

    def _read_grasp_and_use(self, clauses: list[Clause]) -> int:
        """Reads "pick up the cup and put it in the box" as one step. Zero if it is not that."""
        if len(clauses) < 2:
            return 0
        grasp, use = clauses[:2]
        # "Move the peg out of the tin and put it on the mat" begins with a grasp too.
        is_taken_out = grasp.verb == "move" and any(splits(grasp.rest, words.SOURCES))
        if grasp.verb not in words.GRASPING and not (is_taken_out and _is_only_a_name(grasp)):
            return 0
        if _LET_GO.fullmatch(str(use)) and self._skilled(grasp):
            return 0
        held = self._held(grasp)
        if not _needs_an_object(use) and not self._names_again(use, held):
            if self._forms(use) == {"tool"} and " with " not in use.rest and len(held) == 1:
                use = replace(use, rest=f"{use.rest} with it")
            elif self._forms(use) or use.verb in words.GRASPING:
                return 0
        arms = {grasp.arm, use.arm} - {None}
        if held and len(arms) < 2 and use.verb not in words.PUSHING:
            steps = self._skilled(replace(use, arm=grasp.arm or use.arm), held)
            if steps and all(step.object in held for step in steps):
                refers_back = _PRONOUN.search(grasp.rest) or use.rest.endswith((" it", " inside"))
                if len(steps) == 1 and not refers_back:
                    steps = [replace(steps[0], words=f"{grasp} and {use}")]
                self._add(steps)
                return 2
        # The hand is full until something is put down, so no skill can take over before then.
        used = 2
        while used < len(clauses) and "move" not in self._forms(clauses[used - 1]):
            if clauses[used].verb in words.GRASPING and not _needs_an_object(clauses[used]):
                break
            used += 1
        self._leave_to_policy(clauses[:used])
        return used

    def _held(self, grasp: Clause) -> tuple[Reference, ...]:
        text = re.sub(
            r"^(?:up|out|off|hold of) | (?:up|out|off)$| up(?= from| off)", "", grasp.rest
        )
        if self._last_mentioned:
            source = f" from the {self._last_mentioned[-1]}"
            text = re.sub(r" (?:out of|from|off) it$", source, text)
        if _PRONOUN.match(text):
            last = self.steps[-1].object if self.steps else None
            return (last,) if last and text.startswith("it") else ()
        return tuple(self._resolved(each) for each in read_objects(text))

    def _names_again(self, use: Clause, held: tuple[Reference, ...]) -> bool:
        """Whether it is the second half of "pick up the red cup and put the cup in the box"."""
        if len(held) != 1 or "move" not in self._forms(use):
            return False
        moves = read_moves(use.verb, use.rest)
        return len(moves) == 1 and _is_short_for(moves[0].objects, held[0])

    def _continues_the_policy(self, clause: Clause) -> bool:
        """After "unhook the towel", the policy already holds the "it" of "put it in the box"."""
        if not self.steps or self.steps[-1].skill != POLICY:
            return False
        if clause.arm not in (None, self.steps[-1].arm):
            return False
        tool = re.search(r"^use .*?(\w+) to |(?:with|using) .*?(\w+)$", self.steps[-1].words)
        holds_it = tool is not None and (tool[1] or tool[2]) in clause.rest.split()
        return _needs_an_object(clause) or (holds_it and "move" in self._forms(clause))

    def _forms(self, clause: Clause) -> set[str]:
        return {each.form for each in self._wordings if _after_verb(clause, each) is not None}

    def _skilled(self, clause: Clause, held: tuple[Reference, ...] = ()) -> list[Step]:
        """The steps of the first skill that accounts for the whole clause, if any does."""
        if use := re.fullmatch(r"use (.+?) to (\S+) (.+)", str(clause)):
            with_tool = Clause(use[2], f"{use[3]} with {use[1]}", clause.arm)
            if self._forms(with_tool) != {"tool"}:
                return []
            steps = self._skilled(with_tool, held)
            return [replace(step, words=str(clause)) for step in steps]
        for wording in self._wordings:
            if (text := _after_verb(clause, wording)) is None:
                continue
            step = Step(wording.skill, str(clause), arm=clause.arm)
            if wording.form == "move":
                steps = self._moves(step, clause.verb, text, wording, held)
            elif wording.form == "furniture":
                steps = self._furniture(step, clause.verb, text)
            elif wording.form == "tool":
                steps = self._tool(step, text, held)
            else:
                steps = [replace(step, object=self._resolved(each)) for each in read_objects(text)]
            if steps:
                return steps
        return []

    def _moves(
        self, step: Step, verb: str, text: str, wording: Wording, held: tuple[Reference, ...]
    ) -> list[Step]:
        moves = read_moves(verb, text)
        steps: list[Step] = []
        for move in moves:
            objects = self._moved(move, text, held)
            if not objects or any(noun_of(each) in words.FIXTURES for each in objects):
                return []
            if move.relation == "to":
                raise InputError(f"say whether it goes in, on or next to the {move.destination}")
            if move.relation not in wording.relations:
                return []
            for named in objects:
                thing = named if named in held else self._resolved(named, steps)
                if move.destination == IT:
                    place = place_meant(move.relation, self._last_mentioned)
                else:
                    place = self._resolved(move.destination, steps, thing)
                if thing == place:
                    raise InputError(f"it does not say which {thing} is which; {HOW}")
                place = as_destination(place)
                steps.append(replace(step, object=thing, relation=move.relation, destination=place))
        if len(steps) == 1 and IT not in (*moves[0].objects, moves[0].destination):
            return steps
        return [
            replace(each, words=spelt_out(verb, each.object, each.relation, each.destination))
            for each in steps
            if each.object and each.relation and each.destination
        ]

    def _moved(self, move: Move, text: str, held: tuple[Reference, ...]) -> tuple[Reference, ...]:
        if held and (move.objects == (IT,) or _is_short_for(move.objects, held[0])):
            return held
        if move.objects != (IT,):
            return move.objects
        if not self.steps:
            raise InputError(f"it does not say what to move; {HOW}")
        last = self.steps[-1].object
        # "Them" may be a stack, which no skill can carry.
        return (last,) if last and text.startswith("it") and last.form == "solid" else ()

    def _furniture(self, step: Step, verb: str, text: str) -> list[Step]:
        text = re.sub(r" (?:fully|completely|all the way|again)$", "", text)
        if text == "it":
            objects = [each for each in self._last_mentioned if joint_of(each)][-1:]
        else:
            objects = [self._resolved(each) for each in read_objects(text)]
        if any(each.pixel for each in objects):
            raise InputError("it points at a pixel; a drawer or a door has to be named")
        if not all(joint_of(each) for each in objects):
            return []
        steps = []
        for each in objects:
            joint = "sliding" if verb == "slide" else joint_of(each)
            is_whole = len(objects) == 1 and text != "it"
            said = step.words if is_whole else step.words.replace(f" {text}", f" the {each}", 1)
            furniture = replace(each, form="furniture")
            steps.append(replace(step, words=said, object=furniture, joint=joint))
        return steps

    def _tool(self, step: Step, text: str, held: tuple[Reference, ...]) -> list[Step]:
        target, *tools = re.split(" (?:with|using) ", text, maxsplit=1)
        target = re.sub(r"^(?:up|off|away|down) | (?:up|off|away|down|clean|dry)$", "", target)
        place = read_object(target)
        tool = None
        if tools:
            tool = held[0] if tools == ["it"] and held else read_object(tools[0])
        if place is None or (tools and tool is None):
            return []
        is_tidying = step.words.startswith("clean up") and noun_of(place) not in words.DIRT
        if is_tidying and not tool:
            return []
        return [replace(step, object=tool, destination=replace(place, form="flat"))]

    def _resolved(
        self, reference: Reference, also: Sequence[Step] = (), beside: Reference | None = None
    ) -> Reference:
        earlier = [*self.steps, *also]
        mentioned = [each for step in earlier for each in objects_of(step)]
        reference = with_noun(reference, [*mentioned, beside] if beside else mentioned)
        if Qualifier("any") in reference.qualifiers and reference in (s.object for s in earlier):
            raise InputError(f"it is unclear whether each 'a {reference}' is the same one")
        same = as_named_before(reference, earlier)
        return reference if same == beside else same

    def _add(self, steps: list[Step]) -> None:
        self.steps += steps
        self._last_mentioned = objects_of(steps[-1])

    def _leave_to_policy(self, clauses: list[Clause]) -> None:
        for clause in clauses:
            if "move" in self._forms(clause) and _is_unreadable_move(clause):
                raise InputError(f"cannot tell what to move where from {str(clause)!r}; {HOW}")
            if not clause.rest and self._forms(clause) and len(clauses) == 1:
                raise InputError(f"it does not say what to {clause.verb}; {HOW}")
        first, said = clauses[0], " and ".join(map(_with_arm, clauses))
        if _PRONOUN.match(first.rest):
            if not self._last_mentioned:
                raise InputError(f"it is unclear what is meant by {str(first)!r}; name the object")
            said = self._without_pronoun(first, said)
        arms = {each.arm for each in clauses} - {None}
        self.steps.append(Step(POLICY, said, arm=arms.pop() if len(arms) == 1 else None))
        thing = read_object(re.sub(rf"^(?:{_PARTICLES}) | (?:{_PARTICLES})$", "", first.rest))
        self._last_mentioned = [thing] if thing and len(clauses) == 1 else []

    def _without_pronoun(self, clause: Clause, said: str) -> str:
        meant, forms = self._last_mentioned, self._forms(clause)
        if clause.rest.startswith("it") and len(meant) > 1:
            if not forms:
                # "Put the pot on the stove and turn it on": only the whole says what "it" is.
                return f"{self.steps[-1].words} and {said}"
            meant = meant[-1:] if forms == {"furniture"} else meant[:1]
        return _PRONOUN.sub(" and ".join(f"the {each}" for each in meant), said, count=1)


def _with_arm(clause: Clause) -> str:
    return f"{clause} with the {clause.arm} arm" if clause.arm else str(clause)


def _after_verb(clause: Clause, wording: Wording) -> str | None:
    """The clause without the skill's verb, or None if it has none of them."""
    for verb in sorted(wording.verbs, key=len, reverse=True):
        first, _, second = verb.partition(" ")
        if clause.verb != first:
            continue
        if not second:
            return clause.rest
        if match := re.fullmatch(rf"{second} (.+)|(.+?)(?: to| back)? {second}", clause.rest):
            return match[1] or match[2]
    return None


def _needs_an_object(clause: Clause) -> bool:
    """Whether it acts on "it", or on nothing that it names, as "place on the tray" does."""
    text = re.sub(r"^(?:down|back) ", "", clause.rest)
    before = next(splits(text, {**words.PLACES, **words.GOALS}), (text,))[0]
    is_phrasal = clause.verb in ("turn", "switch", "press", "push", "plug") and bool(text)
    return bool(_PRONOUN.match(text)) or (not before and not is_phrasal)


def _is_only_a_name(clause: Clause) -> bool:
    return bool(read_objects(clause.rest)) and not any(splits(clause.rest, words.GOALS))


def _is_short_for(objects: tuple[Reference, ...], held: Reference) -> bool:
    return len(objects) == 1 and (
        objects[0] == held
        or (not objects[0].qualifiers and f" {held.words}".endswith(f" {objects[0].words}"))
    )


def _is_unreadable_move(clause: Clause) -> bool:
    """Whether it seems to name a destination, and nothing in it explains why no skill took it."""
    if clause.verb in words.GRASPING or read_moves(clause.verb, clause.rest):
        return False
    tokens = clause.rest.split()
    for word in tokens:
        if word in words.NO_SKILL or word in words.POSITIONS or word in words.FIXTURES:
            return False
        if is_plural(word) or is_adverb(word):
            return False
    return any(after for _, _, after in splits(clause.rest, {**words.PLACES, **words.GOALS}))
