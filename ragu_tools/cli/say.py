"""`ragu say`: one piece of feedback, sent until it is answered."""

import argparse
import uuid
from collections.abc import Sequence
from typing import Any

from orpa_core.feedback import Kind
from orpa_core.language import MAX_CHARACTERS, understand
from ragu_core.errors import RaguError
from ragu_tools.cli.report import Report, printable

_DISCOVERY_S = 5.0
# The first answer is often sent before the other side has found our subscription.
_ANSWER_S, _TRIES = 0.1, 30


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("text", nargs="+", help='such as "too left" or "up 2 cm"')
    parser.add_argument("--dry-run", action="store_true", help="only print what it means")


def run(arguments: argparse.Namespace) -> Report:
    text = " ".join(arguments.text).encode(errors="replace").decode()
    meant = understand(text)
    if arguments.dry_run or meant.kind == Kind.REFUSE:
        return _report(
            meant.kind.value, meant.arm, meant.translation_m, meant.rotation_rad, str(meant)
        )
    reply = _send("stop" if meant.kind == Kind.STOP else text[:MAX_CHARACTERS])
    return _report(reply.kind, reply.arm, reply.translation_m, reply.rotation_rad, reply.meaning)


def _send(text: str) -> Any:
    from ragu_tools.ros import ros_client

    with ros_client("say") as client:
        from ragu import msg

        from ragu_nodes import topics

        message, replies = msg.Feedback(id=uuid.uuid4().hex, text=text), []
        topics.FEEDBACK_REPLY.subscribe(
            client.node, lambda reply: replies.append(reply) if reply.id == message.id else None
        )
        publisher = topics.FEEDBACK.publisher(client.node)
        if not client.spin_until(publisher.get_subscription_count, _DISCOVERY_S):
            raise RaguError("nothing is listening; start the graph with `ragu up` or `ros2 launch`")
        for _ in range(_TRIES):
            publisher.publish(message)
            if client.spin_until(lambda: replies, _ANSWER_S):
                return replies[0]
    raise RaguError("nothing answered; the feedback may or may not have counted")


def _report(
    kind: str,
    arm: str | None,
    translation: Sequence[float],
    rotation: Sequence[float],
    meaning: str,
) -> Report:
    data = {
        "kind": kind,
        "arm": arm or None,
        "translation_m": [float(value) for value in translation],
        "rotation_rad": [float(value) for value in rotation],
        "meaning": meaning,
    }
    return Report(data, printable(meaning), exit_code=2 if kind == Kind.REFUSE.value else 0)
