"""What a run would make of a task, with nothing moving."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from ragu_core.arrays import Floats
from ragu_core.errors import InputError, RaguError
from ragu_core.perception.locating import camera_locator
from ragu_core.perception.locator import Findings, Locator, NotFoundError, ObjectEstimate, Views
from ragu_core.perception.references import Reference
from ragu_core.perception.scene import Perception, references_of
from ragu_core.retrieval.retriever import Retriever
from ragu_core.tasks.reading import read_task
from ragu_core.tasks.step import Step
from ragu_core.tasks.text import task_text
from ragu_tools.looking.sources import Moment


@dataclass
class Preview:
    """One task."""

    task: str
    refused: str | None = None
    steps: list[dict[str, Any]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """What is wrong with the paths, though the objects were found."""
    objects: dict[Reference, ObjectEstimate] = field(default_factory=dict)
    waypoints: list[Floats] = field(default_factory=list)
    paths: list[Floats] = field(default_factory=list)


@dataclass(frozen=True)
class _AlreadyFound:
    """A locator that repeats an answer, which took seconds to get."""

    found: Findings

    def locate(self, views: Views, names: Sequence[Reference | str]) -> Findings:
        return self.found

    def has_moved(self, estimate: ObjectEstimate, views: Views) -> bool:
        return False


class Previewer:
    """With no moment, it only reads the words. Every step is shown in the scene as it is now."""

    def __init__(self, moment: Moment | None) -> None:
        self._moment = moment

    def preview(self, task: str) -> Preview:
        preview = Preview(task)
        try:
            steps = read_task(task_text(task))
            preview.steps = [_described(step) for step in steps]
            for step, entry in zip(steps, preview.steps, strict=True):
                if self._moment and references_of(step):
                    self._look(self._moment, step, entry, preview, is_first=step is steps[0])
        except InputError as error:
            preview.refused = str(error)
        return preview

    def load(self) -> None:
        """A model or a file that cannot be loaded is the command's failure, and no task's."""
        if self._moment:
            self._locator  # noqa: B018

    @cached_property
    def _locator(self) -> Locator:
        assert self._moment
        return camera_locator(self._moment.settings.perception, self._moment.robot)

    @cached_property
    def _retriever(self) -> Retriever:
        assert self._moment
        settings = self._moment.settings
        return Retriever(self._moment.robot, settings.retrieval, settings.perception)

    def _look(
        self, moment: Moment, step: Step, entry: dict[str, Any], preview: Preview, is_first: bool
    ) -> None:
        references = references_of(step)
        found = self._locator.locate(moment.views, references)
        objects = {r: a for r, a in found.answers.items() if isinstance(a, ObjectEstimate)}
        preview.objects |= objects
        if thing := objects.get(step.object if step.object in references else references[0]):
            entry |= {"object_m": _metres(thing.middle_m), "object_sigma_m": thing.sigma_m}
        if step.destination and len(references) > 1 and (place := objects.get(references[-1])):
            entry |= {
                "destination_m": _metres(place.top_m),
                "destination_sigma_m": place.top_sigma_m,
            }
        perception = Perception(moment.robot, _AlreadyFound(found), moment.settings.perception)
        try:
            waypoints = perception.look([step], moment.views, moment.joints).waypoints
        except NotFoundError as error:
            if is_first or len(objects) < len(found.answers):
                preview.refused = preview.refused or str(error)
            else:  # an earlier step may change that, as by opening a drawer
                preview.notes.append(f"as things stand: {error}")
            return
        entry["waypoints_m"] = [_metres(point) for point in waypoints.points_m]
        preview.waypoints += list(waypoints.points_m)
        try:
            routes = self._retriever.pruned(self._retriever.warped(waypoints))
            preview.paths += [path.reshape(-1, 3) for path in routes.paths]
        except RaguError as error:
            preview.notes.append(str(error))


def _described(step: Step) -> dict[str, Any]:
    return {
        "skill": step.skill,
        "words": step.words,
        "object": step.object and str(step.object),
        "destination": step.destination and str(step.destination),
        "relation": step.relation,
        **dict.fromkeys(("object_m", "destination_m", "object_sigma_m", "destination_sigma_m")),
        "waypoints_m": None,
    }


def _metres(point: Floats) -> list[float]:
    return [round(float(value), 4) for value in point]
