"""What the arm node asks of the link to one maker's driver."""

from abc import ABC, abstractmethod
from typing import Any

from rclpy.node import Node
from rclpy.task import Future

from ragu_core.arrays import Floats
from ragu_core.control.limiter import Limiter
from ragu_core.errors import RaguError

ANSWER_S = 5.0


class Link(ABC):
    """No method may block: they all run between two ticks."""

    brakes_by_itself = False
    """Whether the arm follows a way to rest when nothing more is sent."""

    @abstractmethod
    def read(self) -> tuple[int, Floats]:
        """The latest joints and when they were measured. Raises RaguError if there are none."""

    @abstractmethod
    def send(self, limiter: Limiter, steady_ns: int) -> None:
        """Pass on the limiter's arm joints, which belong to the tick due at `steady_ns`."""

    @abstractmethod
    def grip(self, command: Floats | None) -> None:
        """Each tick while armed: work the grippers towards those of the joint vector `command`,
        which is None until one has come. Raises RaguError if a gripper does not obey."""

    def halt(self) -> None:  # noqa: B027
        """Called on disarming. Whatever the grippers hold, they must go on holding."""

    def check(self) -> None:  # noqa: B027
        """Raise RaguError if the arm cannot be driven now."""

    @abstractmethod
    async def prepare(self) -> None:
        """Make the arm ready to be driven without moving it, or raise RaguError."""

    async def recover(self) -> None:
        raise RaguError("this arm has no error recovery; restart its own driver")


async def answer(node: Node, future: Future, what: str, timeout_s: float = ANSWER_S) -> Any:
    """The future's result, waited for without holding up the node's other callbacks."""

    def give_up() -> None:
        if not future.done():
            future.set_result(None)

    timer = node.create_timer(timeout_s, give_up)
    try:
        result = await future
    finally:
        node.destroy_timer(timer)
    if result is None:
        raise RaguError(f"no answer from {what} in {timeout_s:g} s")
    return result


async def ask(node: Node, client: Any, **fields: Any) -> Any:
    future = client.call_async(client.srv_type.Request(**fields))
    try:
        return await answer(node, future, client.srv_name)
    finally:
        client.remove_pending_request(future)
