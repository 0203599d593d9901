"""The operator's two feedback topics and the replies to them, for the nodes that answer."""

from collections.abc import Callable, Iterator
from typing import Any

from ragu import msg
from rclpy.callback_groups import CallbackGroup
from rclpy.node import Node

from orpa_core.feedback import Feedback, Kind, refusal
from orpa_core.language import MAX_CHARACTERS
from orpa_core.language.repeats import Repeats
from ragu_nodes import topics

_ANSWERS_KEPT = 256


class _NeverCalled(CallbackGroup):
    """Keeps the executor away from a subscription that its node reads by itself."""

    def can_execute(self, entity: object) -> bool:
        return False


class FeedbackLine:
    """Counts each message once, and answers it.

    With `on_message`, that is called with each message's id and text. Without, read them with
    `take`, which is a hundred times as quick as the executor and so keeps up with any flood.
    """

    def __init__(
        self, node: Node, repeat_window_s: float, on_message: Callable[[str, str], None] | None
    ) -> None:
        self._node, self._repeats = node, Repeats(repeat_window_s)
        self._answers: dict[str, msg.FeedbackReply | None] = {}
        self._replies = topics.FEEDBACK_REPLY.publisher(node)
        self._subscriptions = [
            topic.subscribe(
                node,
                lambda message: on_message and on_message(*_id_and_text(message)),
                callback_group=None if on_message else _NeverCalled(),
            )
            for topic in (topics.FEEDBACK_TEXT, topics.FEEDBACK)
        ]

    def take(self) -> Iterator[tuple[str, str]]:
        """The id and text of each message that is waiting. Those on /feedback have no id."""
        subscriptions = self._subscriptions
        while subscriptions:
            taken = [(s, s.handle.take_message(s.msg_type, False)) for s in subscriptions]
            subscriptions = [subscription for subscription, message in taken if message]
            yield from (_id_and_text(message[0]) for _, message in taken if message)

    def answer(
        self, identity: str, text: str, heard: Feedback, act: Callable[[], Feedback]
    ) -> None:
        """Call `act` unless the message has counted already, and reply with what it returns.

        A sender that missed its answer asks again, and gets the same one. A stop always counts.
        """
        if heard.kind == Kind.STOP or self.is_new(identity, text):
            reply = self.reply(act(), identity, text)
            if identity in self._answers:
                self._answers[identity] = reply
        elif not identity:
            self.reply(refusal("it repeats the last message, which has already counted"), "", text)
        elif earlier := self._answers[identity]:
            self._replies.publish(earlier)

    def is_new(self, identity: str, text: str) -> bool:
        """Count a message, and say whether this is its first time."""
        if not identity:
            return not self._repeats.is_repeat(text, self._node.get_clock().now().nanoseconds)
        if identity in self._answers:
            return False
        self._answers[identity] = None
        if len(self._answers) > _ANSWERS_KEPT:
            del self._answers[next(iter(self._answers))]
        return True

    def reply(
        self, done: Feedback, identity: str = "", text: str | None = None
    ) -> msg.FeedbackReply:
        """With no text, it is a notice that answers nothing."""
        meaning = done.reason if text is None else str(done)
        text = (text or "")[:MAX_CHARACTERS]
        self._node.get_logger().info(
            f"{text!r}: {meaning}" if text else meaning, throttle_duration_sec=0.1
        )
        reply = msg.FeedbackReply(id=identity, text=text, meaning=meaning)
        reply.kind, reply.arm = done.kind.value, done.arm or ""
        reply.translation_m, reply.rotation_rad = done.translation_m, done.rotation_rad
        self._replies.publish(reply)
        return reply


def _id_and_text(message: Any) -> tuple[str, str]:
    if isinstance(message, msg.Feedback):
        return message.id[:MAX_CHARACTERS], message.text
    return "", message.data
