"""Finding objects by their masks: a detector proposes boxes, a segmenter outlines what is in
them, a second model checks each name, and the depth inside the outline gives the place."""

import os
import zlib
from collections.abc import Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

import numpy as np

from ragu_core.arrays import Floats
from ragu_core.perception.camera import RgbdFrame
from ragu_core.perception.camera_locator import Seen
from ragu_core.perception.checker import Checker, cut_out
from ragu_core.perception.cloud import box_of, overlaps
from ragu_core.perception.detector import Detector
from ragu_core.perception.locator import Sighting
from ragu_core.perception.naming import Limits, Namer, Verdict
from ragu_core.perception.pointing import SPOT_WORDS, spot_at, thing_at
from ragu_core.perception.recognising import Recogniser
from ragu_core.perception.references import Reference
from ragu_core.perception.remembering import read_remembered
from ragu_core.perception.segmenter import Segmenter
from ragu_core.perception.things import Thing, Things
from ragu_core.robot.kinematics import Capsules
from ragu_core.settings import PerceptionSettings

_SAME_BOX, _SAME_THING = 0.6, 0.7
_BOXES_TRIED = 100
_LEAST_WHOLENESS = 0.75
_RANK_PER_M_OF_DOUBT = 0.2  # of two outlines of one object, the cleaner shape wins
# The checker is the slow part. It sees the likely boxes first, and more only if none will do.
# Each round is the least score, as a share of the best box's, and the most boxes.
_ROUNDS = ((0.45, 5), (0.05, 6))
_ROUNDS_IF_SHOWN = ((0.05, 8),)
_SMALLEST_M, _LARGEST_M, _LARGEST_FURNITURE_M = 0.015, 0.7, 2.0
_POINT_AT_IT = "point at it, as in 'the thing at 412,230', or show it with ragu look --remember"
_NO_DEPTH = "the depth image has almost nothing there; move it or the camera"


@dataclass(frozen=True)
class _Candidate:
    thing: Thing
    verdict: Verdict
    rank: float


@dataclass
class _Frame:
    """What has been worked out about one camera's latest frame."""

    checksum: int
    things: Things
    looks: dict[Thing, Floats] = field(default_factory=dict)


class MaskFinder:
    """Gives every object that answers to each name."""

    def __init__(
        self,
        detector: Detector,
        settings: PerceptionSettings,
        table_height_m: float,
        limits: Limits | None = None,
    ) -> None:
        self._detector, self._table_m, self._limits = detector, table_height_m, limits or Limits()
        self._segmenter, self._checker = Segmenter(settings.segmenter), Checker(settings.checker)
        self._namer = Namer(self._checker, self._limits)
        self._namer.prepare()
        shown = read_remembered(settings.remembered_file())
        self._recogniser = Recogniser(shown, self._checker, self._namer, self._limits)
        # Whole networks run side by side, so the answer does not depend on the number of cores.
        self._workers = ThreadPoolExecutor(min(os.cpu_count() or 1, 4))
        self._frames: dict[str, _Frame] = {}

    def check(self, reference: Reference, frame: RgbdFrame) -> None:
        if not self._recogniser.knows(reference.words):
            self._detector.check(reference.words)

    def find(
        self,
        camera: str,
        frame: RgbdFrame,
        body: Capsules,
        references: Sequence[Reference],
        several: Collection[Reference],
    ) -> Seen:
        seen = self._frame(camera, frame, body)
        things, found = seen.things, dict[Reference, list[Sighting] | str]()
        pointed = {each: _pointed_at(each, things) for each in references if each.pixel}
        for reference, thing in pointed.items():
            found[reference] = [things.sighting(camera, thing, 1.0)]
        named = [each for each in references if not each.pixel]
        for reference, judged in self._named(seen, named, list(pointed.values()), several).items():
            is_noun = " " not in reference.words and not self._recogniser.knows(reference.words)
            if fitting := self._fitting(judged, is_noun or reference in several):
                found[reference] = [
                    things.sighting(camera, each.thing, each.verdict.match) for each in fitting
                ]
            else:
                objections = (each.verdict.objection for each in judged if each.verdict.objection)
                cause = next(objections, "nothing on the table looks like it")
                found[reference] = f"{cause}; {_POINT_AT_IT}"
        for reference, answer in found.items():
            is_blind = not isinstance(answer, str) and any(s.points is None for s in answer)
            if is_blind and frame.depth_m is not None:
                found[reference] = _NO_DEPTH
        standing = [np.empty((0, 3)), *(solid.points for solid in things.standing)]
        return Seen(found, np.concatenate(standing))

    def _frame(self, camera: str, frame: RgbdFrame, body: Capsules) -> _Frame:
        calibration, checksum = frame.calibration, 0
        parts = (frame.rgb, frame.depth_m, calibration.intrinsics, calibration.base_from_camera)
        for part in (*parts, body.starts, body.ends):
            if part is not None:
                checksum = zlib.crc32(part.tobytes(), checksum)
        if camera not in self._frames or self._frames[camera].checksum != checksum:
            things = Things(frame, body, self._table_m, self._segmenter, self._workers)
            self._frames[camera] = _Frame(checksum, things)
        return self._frames[camera]

    def _named(
        self,
        seen: _Frame,
        references: list[Reference],
        taken: list[Thing],
        several: Collection[Reference],
    ) -> dict[Reference, list[_Candidate]]:
        """For each, the things that were judged, the best first."""
        if not references:
            return {}
        proposals = self._proposals(seen.things, references)
        tried: dict[Reference, dict[Thing, float]] = {each: {} for each in references}
        judged: dict[Reference, list[_Candidate]] = {each: [] for each in references}
        for attempt in range(len(_ROUNDS)):
            for reference in references:
                rounds = _ROUNDS_IF_SHOWN if self._recogniser.knows(reference.words) else _ROUNDS
                is_settled = reference not in several and self._is_settled(judged[reference])
                if attempt < len(rounds) and not is_settled:
                    least, most = rounds[attempt]
                    boxes = [each for each in proposals[reference] if each[1] >= least][:most]
                    self._outline(seen, reference, boxes, tried)
            fresh = [t for t in dict.fromkeys(_all(tried)) if t not in seen.looks]
            pictures = [cut_out(seen.things.rgb, thing.mask) for thing in fresh]
            looks = self._workers.map(self._checker.of_picture, pictures)
            seen.looks.update(zip(fresh, looks, strict=True))
            judged = self._judged(seen, tried, taken)
        return judged

    def _proposals(
        self, things: Things, references: list[Reference]
    ) -> dict[Reference, list[tuple[Floats, float]]]:
        """Distinct boxes on the table, the best first, with their scores as shares of its."""
        words = [each.words for each in references if not self._recogniser.knows(each.words)]
        ready = self._workers.submit(self._namer.prepare, words)
        captions = {
            each: self._recogniser.captions(each.words) or [each.words] for each in references
        }
        asked = list(dict.fromkeys(caption for each in captions.values() for caption in each))
        boxes, every_score = self._detector.propose(things.without_robot, asked)
        ready.result()
        proposals = {}
        for reference in references:
            scores = every_score[:, [asked.index(each) for each in captions[reference]]].max(axis=1)
            kept: list[int] = []
            for at in np.argsort(-scores, kind="stable")[:_BOXES_TRIED]:
                is_new = not (overlaps(boxes[at], boxes[kept]) > _SAME_BOX).any()
                if len(kept) < 10 and is_new and things.is_on_the_table(boxes[at]):
                    kept.append(at)
            proposals[reference] = [(boxes[at], scores[at] / scores[kept[0]]) for at in kept]
        return proposals

    def _outline(
        self,
        seen: _Frame,
        reference: Reference,
        boxes: list[tuple[Floats, float]],
        tried: dict[Reference, dict[Thing, float]],
    ) -> None:
        for box, score in boxes:
            if (thing := seen.things.in_box(box)) and thing.wholeness > _LEAST_WHOLENESS:
                twins = (other for other in _all(tried) if _is_twin(thing, other))
                thing = next(twins, thing)
                if _has_the_size(thing, reference):
                    tried[reference].setdefault(thing, score)

    def _judged(
        self, seen: _Frame, tried: dict[Reference, dict[Thing, float]], taken: list[Thing]
    ) -> dict[Reference, list[_Candidate]]:
        """Every thing is judged against every name, and answers only to the one it fits best."""
        judged: dict[Reference, list[_Candidate]] = {each: [] for each in tried}
        for thing in dict.fromkeys(_all(tried)):
            verdicts = {
                each: self._verdict(each.words, thing, seen.looks[thing])
                for each in tried
                if _has_the_size(thing, each)
            }
            claims = [r for r, v in verdicts.items() if not v.objection and r.form != "furniture"]
            owner = max(claims, key=lambda each: verdicts[each].match, default=None)
            is_taken = any(_is_twin(thing, other) for other in taken)
            for reference, verdict in verdicts.items():
                if reference in claims and (is_taken or reference != owner):
                    objection = "the nearest thing is another object of the task"
                    verdict = Verdict(verdict.match, verdict.lead, objection, is_ruled_out=True)
                rank = verdict.match + self._limits.for_detector * tried[reference].get(thing, 0)
                rank -= _RANK_PER_M_OF_DOUBT * (thing.shape.doubt_m if thing.shape else 0)
                judged[reference].append(_Candidate(thing, verdict, rank))
        return {each: sorted(judged[each], key=lambda one: -one.rank) for each in judged}

    def _verdict(self, name: str, thing: Thing, look: Floats) -> Verdict:
        if self._recogniser.knows(name):
            return self._recogniser.judge(name, look, thing.size_m)
        return self._namer.judge(name, look)

    def _is_settled(self, judged: list[_Candidate]) -> bool:
        return any(each.verdict.lead > self._limits.sure for each in self._fitting(judged))

    def _fitting(self, judged: list[_Candidate], is_broad: bool = False) -> list[_Candidate]:
        """The separate things that answer to the name, the best first."""
        limits, fitting = self._limits, list[_Candidate]()
        # If the best thing is in doubt, a worse one is no answer.
        best = max((each.rank for each in judged if not each.verdict.is_ruled_out), default=0)
        for each in judged:
            within = limits.as_good_if_broad if fitting and is_broad else limits.as_good
            if each.verdict.objection or each.rank <= best - within:
                continue
            same = [at for at, one in enumerate(fitting) if _overlap(each.thing, one.thing)]
            if not same:
                fitting.append(each)
            elif (
                len(same) == 1
                and each.rank > best - limits.as_good
                and _is_whole_of(each.thing, fitting[same[0]].thing)
            ):
                fitting[same[0]] = each
        return fitting


def _pointed_at(reference: Reference, things: Things) -> Thing:
    assert reference.pixel
    pixel = things.cloud.pixel_at(reference.pixel)
    thing = None if reference.words in SPOT_WORDS else thing_at(pixel, things)
    return thing or spot_at(pixel, things.cloud)


def _all(tried: dict[Reference, dict[Thing, float]]) -> list[Thing]:
    return [thing for things in tried.values() for thing in things]


def _is_twin(one: Thing, other: Thing) -> bool:
    return min(one.share_within(other), other.share_within(one)) > 0.85


def _overlap(one: Thing, other: Thing) -> bool:
    """Whether these are two outlines of one object. Those of a thin one share few pixels."""
    is_within = max(one.share_within(other), other.share_within(one)) > _SAME_THING
    return is_within or bool(overlaps(box_of(one.mask), box_of(other.mask)) > _SAME_THING)


def _is_whole_of(thing: Thing, part: Thing) -> bool:
    """A drill without its grip may fit the name as well as the drill does."""
    return part.share_within(thing) > 0.9 and thing.wholeness > part.wholeness - 0.02


def _has_the_size(thing: Thing, reference: Reference) -> bool:
    largest_m = _LARGEST_FURNITURE_M if reference.form == "furniture" else _LARGEST_M
    return thing.size_m is None or _SMALLEST_M < thing.size_m < largest_m
