"""Carries the operator's orders to the graph, and keeps what came of each."""

import math
import threading
import time
import uuid
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

from ragu import msg
from rclpy.task import Future
from std_msgs.msg import String

from orpa_core.feedback import Kind
from orpa_core.language import MAX_CHARACTERS, understand
from ragu_core.errors import RaguError
from ragu_core.tasks.step import check_task_length
from ragu_nodes import topics
from ragu_nodes.node import RaguNode
from ragu_tools.console.headline import Line
from ragu_tools.console.link import Order

_STOP_ANSWER_S, _ANSWER_S = 1.0, 3.0
_OLDEST_ORDER_S = 3.0
_ANSWERS_KEPT, _ANSWERS_SHOWN = 100, 4


@dataclass
class _Exchange:
    said: str
    answer: Line | None = None
    id: str = field(default_factory=lambda: uuid.uuid4().hex)
    sent_at_s: float = field(default_factory=time.monotonic)


class Orders:
    """A stop goes to control's own service, again and again until control answers. Anything else
    is sent once, and only while it can take effect at once.

    `obey` runs on the server's thread, and the rest on the node's.
    """

    def __init__(
        self, node: RaguNode, verbs: Sequence[str], control_is_silent: Callable[[], bool]
    ) -> None:
        self._control_is_silent = control_is_silent
        self._clients = {verb: topics.client(node, verb) for verb in ("stop", *verbs)}
        self._feedback, self._tasks = topics.FEEDBACK.publisher(node), topics.TASK.publisher(node)
        self._exchanges: deque[_Exchange] = deque(maxlen=_ANSWERS_KEPT)
        self._unconfirmed_stops: list[_Exchange] = []
        self._stop_pressed_at_s = self._stop_sent_at_s = -math.inf
        self._lock = threading.RLock()
        node.listen(topics.FEEDBACK_REPLY, self._on_reply)
        node.create_timer(_STOP_ANSWER_S / 4, self._repeat_stop, clock=node.steady)

    def obey(self, order: Order) -> None:
        said = order.text[:MAX_CHARACTERS] if order.verb in ("say", "task") else order.verb
        exchange = _Exchange(said)
        with self._lock:
            self._exchanges.appendleft(exchange)
            if _is_stop(order):
                self._begin_stop(exchange)
            else:
                try:
                    self._check_timely(order)
                    self._send(order, exchange)
                except RaguError as error:
                    exchange.answer = Line(f"not sent: {error}", "bad")

    def stop_is_overdue(self) -> bool:
        return any(_age_s(stop.sent_at_s) > _STOP_ANSWER_S for stop in self._unconfirmed_stops)

    def answers(self) -> list[tuple[str, Line]]:
        """What was said lately and what came of it, the latest first."""
        with self._lock:
            return [(e.said, self._answer_to(e)) for e in list(self._exchanges)[:_ANSWERS_SHOWN]]

    def _answer_to(self, exchange: _Exchange) -> Line:
        if exchange.answer:
            return exchange.answer
        if exchange in self._unconfirmed_stops and self.stop_is_overdue():
            return Line("NOT confirmed by control", "bad")
        if _age_s(exchange.sent_at_s) > _ANSWER_S:
            return Line("no answer yet", "bad")
        return Line("sent", "quiet")

    def _check_timely(self, order: Order) -> None:
        """An order that waited in a queue would move the arm when nobody expects it."""
        if not abs(_age_s(order.seen_at_s)) < _OLDEST_ORDER_S:
            raise RaguError("it reached the console late; send it again")
        # Disarming is the driver's, and is what is left when control is silent.
        if self._control_is_silent() and order.verb != "disable":
            raise RaguError("control is silent")

    def _send(self, order: Order, exchange: _Exchange) -> None:
        if order.verb == "say":
            self._feedback.publish(msg.Feedback(id=exchange.id, text=order.text))
        elif order.verb == "task":
            if not order.text.strip():
                raise RaguError("the task is empty")
            check_task_length(order.text)
            self._tasks.publish(String(data=order.text))
            exchange.answer = Line("sent as the task")
        else:
            client = self._clients.get(order.verb)
            if not (client and client.service_is_ready()):
                raise RaguError(f"nothing serves {topics.service(order.verb)}")
            fields = {"task": order.text.strip()} if order.verb == "start" else {}
            answer = client.call_async(client.srv_type.Request(**fields))
            answer.add_done_callback(partial(self._on_answer, exchange))

    def _on_answer(self, exchange: _Exchange, future: Future) -> None:
        answer = future.result()
        with self._lock:
            exchange.answer = Line(answer.message or "ok", "plain" if answer.success else "bad")
            if exchange.said == "resume":
                self._keep_stopped(exchange)

    def _on_reply(self, reply: msg.FeedbackReply) -> None:
        with self._lock:
            exchange = next((e for e in self._exchanges if e.id == reply.id), None)
            if not exchange:
                exchange = _Exchange(reply.text, id=reply.id or uuid.uuid4().hex)
                self._exchanges.appendleft(exchange)
            refused = reply.kind == Kind.REFUSE.value
            exchange.answer = Line(reply.meaning, "bad" if refused else "plain")
            if reply.kind == Kind.RESUME.value:
                self._keep_stopped(exchange)

    def _keep_stopped(self, resume: _Exchange) -> None:
        """ROS keeps no order between services, so control may have taken a later stop first."""
        if self._stop_pressed_at_s > resume.sent_at_s:
            self._begin_stop(_Exchange("stop"))

    def _begin_stop(self, exchange: _Exchange) -> None:
        self._unconfirmed_stops.append(exchange)
        self._stop_pressed_at_s = exchange.sent_at_s
        self._send_stop()

    def _repeat_stop(self) -> None:
        with self._lock:
            if self._unconfirmed_stops and _age_s(self._stop_sent_at_s) > _STOP_ANSWER_S:
                self._send_stop()

    def _send_stop(self) -> None:
        client, self._stop_sent_at_s = self._clients["stop"], time.monotonic()
        answer = client.call_async(client.srv_type.Request())
        answer.add_done_callback(partial(self._on_stopped, self._stop_sent_at_s))

    def _on_stopped(self, sent_at_s: float, future: Future) -> None:
        if not future.result().success:
            return
        with self._lock:
            for stop in self._unconfirmed_stops:
                if stop.sent_at_s <= sent_at_s:
                    stop.answer = Line("confirmed by control", "good")
            self._unconfirmed_stops = [s for s in self._unconfirmed_stops if not s.answer]


def _is_stop(order: Order) -> bool:
    if order.verb == "say":
        return understand(order.text).kind == Kind.STOP
    return order.verb == "stop"


def _age_s(moment_s: float) -> float:
    return time.monotonic() - moment_s
