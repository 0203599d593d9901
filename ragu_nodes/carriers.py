"""Which topic carries each kind of event, and how one becomes the other."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ragu import msg

from orpa_core.language import MAX_CHARACTERS
from ragu_core.control.episode import Episode, Outcome
from ragu_core.errors import unknown
from ragu_nodes import messages, topics
from ragu_nodes.node import RaguNode
from ragu_nodes.topics import Topic
from ragu_runtime.events import (
    ChunkEvent,
    Command,
    CorrectedChunk,
    Ending,
    Force,
    Found,
    NewTask,
    NominalChunk,
    Performed,
    Reply,
    Words,
)


def _never(node: RaguNode, value: Any) -> Any:
    raise NotImplementedError(f"no unit has a use for {type(value).__name__} this way round")


@dataclass(frozen=True)
class Carrier:
    """An event is heard on any of `topics`, and published on the first."""

    topics: tuple[Topic, ...]
    to_event: Callable[[RaguNode, Any], object] = _never
    to_message: Callable[[RaguNode, Any], Any] = _never


def _chunks(kind: type[ChunkEvent], topic: Topic) -> Carrier:
    def to_event(node: RaguNode, message: msg.ActionChunk) -> ChunkEvent:
        chunk, sensors = messages.to_chunk(node.robot, message), messages.sensors_of(message)
        for source in sensors:
            topics.sensor(source)  # refuses any other topic
        return kind(message.episode, chunk, message.candidate, sensors)

    def to_message(node: RaguNode, event: ChunkEvent) -> msg.ActionChunk:
        return messages.from_chunk(
            node.robot, event.episode, event.chunk, event.candidate, event.sensors
        )

    return Carrier((topic,), to_event, to_message)


def to_words(node: RaguNode, message: Any) -> Words:
    if isinstance(message, msg.Feedback):
        return Words(message.text, message.id[:MAX_CHARACTERS])
    return Words(message.data)


def _from_reply(node: RaguNode, reply: Reply) -> msg.FeedbackReply:
    done, words = reply.done, reply.to or Words("")
    text, meaning = words.text[:MAX_CHARACTERS], str(done) if reply.to else done.reason
    node.get_logger().info(f"{text!r}: {meaning}" if text else meaning, throttle_duration_sec=0.1)
    message = msg.FeedbackReply(id=words.id, text=text, meaning=meaning)
    message.kind, message.arm = done.kind.value, done.arm or ""
    message.translation_m, message.rotation_rad = done.translation_m, done.rotation_rad
    return message


def _to_ending(node: RaguNode, message: msg.Ending) -> Ending:
    outcomes = [outcome.value for outcome in Outcome]
    if message.outcome not in outcomes:
        raise unknown("outcome", message.outcome, outcomes)
    return Ending(message.episode, Outcome(message.outcome), message.cause)


def _to_force(node: RaguNode, message: Any) -> Force:
    force = message.wrench.force
    return Force(math.hypot(force.x, force.y, force.z))


CARRIERS: dict[type, Carrier] = {
    NominalChunk: _chunks(NominalChunk, topics.CHUNK),
    CorrectedChunk: _chunks(CorrectedChunk, topics.CORRECTED_CHUNK),
    Command: Carrier(
        (topics.COMMAND,),
        lambda node, message: Command(messages.to_joints(node.robot, message)),
        lambda node, command: messages.from_joints(
            node.robot, command.made_ns, command.joints, node.episode.run
        ),
    ),
    Episode: Carrier(
        (topics.EPISODE,),
        lambda _, message: messages.to_episode(message),
        lambda _, episode: messages.from_episode(episode),
    ),
    Ending: Carrier(
        (topics.ENDING,),
        _to_ending,
        lambda _, e: msg.Ending(episode=e.episode, outcome=e.outcome.value, cause=e.cause),
    ),
    Found: Carrier((topics.DETECTIONS,), lambda _, message: Found(message.episode)),
    Words: Carrier((topics.FEEDBACK_TEXT, topics.FEEDBACK), to_words),
    Reply: Carrier((topics.FEEDBACK_REPLY,), to_message=_from_reply),
    NewTask: Carrier((topics.TASK,), lambda _, message: NewTask(message.data)),
    Force: Carrier((topics.WRENCH,), _to_force),
}


def from_call(node: str, sequence: int, performed: Performed) -> msg.Step:
    """A call, with its inputs and its output named by their keys."""
    call, made = performed.call, performed.made
    step = msg.Step(node=node, call=call.name, sequence=sequence, now_ns=call.now_ns)
    step.text, step.seed, step.force_n = call.text, call.seed, call.force_n
    step.topics = [each.source for each in call.inputs]
    step.keys = [each.key for each in call.inputs]
    step.made = getattr(made, "key", 0)
    values = made.joints if isinstance(made, Command) else call.values
    if values is not None:
        step.values = messages.doubles(values)
    return step
