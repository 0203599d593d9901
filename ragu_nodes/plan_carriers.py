"""The carriers of waypoints, paths and progress, which control has no need to import."""

from dataclasses import asdict

from ragu import msg

from ragu_nodes import topics
from ragu_nodes.carriers import CARRIERS, Carrier
from ragu_nodes.node import RaguNode
from ragu_nodes.route_messages import (
    from_routes,
    from_waypoints,
    to_progress,
    to_routes,
    to_waypoints,
)
from ragu_nodes.topics import Topic
from ragu_runtime.events import Candidates, Located, PathsEvent, StepProgress, WarpedPool


def _paths(kind: type[PathsEvent], topic: Topic) -> Carrier:
    def to_event(node: RaguNode, message: msg.Paths) -> PathsEvent:
        return kind(message.episode, to_routes(message))

    def to_message(node: RaguNode, event: PathsEvent) -> msg.Paths:
        return from_routes(event.episode, event.routes)

    return Carrier((topic,), to_event, to_message)


def _to_located(node: RaguNode, message: msg.Waypoints) -> Located:
    return Located(message.episode, to_waypoints(node.robot, message))


def _from_located(node: RaguNode, event: Located) -> msg.Waypoints:
    return from_waypoints(event.episode, event.waypoints)


def _to_progress(node: RaguNode, message: msg.Progress) -> StepProgress:
    return StepProgress(message.episode, to_progress(message))


def _from_progress(node: RaguNode, event: StepProgress) -> msg.Progress:
    return msg.Progress(episode=event.episode, **asdict(event.progress))


WITH_PLANS: dict[type, Carrier] = CARRIERS | {
    Located: Carrier((topics.WAYPOINTS,), _to_located, _from_located),
    StepProgress: Carrier((topics.PROGRESS,), _to_progress, _from_progress),
    WarpedPool: _paths(WarpedPool, topics.WARPED_POOL),
    Candidates: _paths(Candidates, topics.CANDIDATES),
}
