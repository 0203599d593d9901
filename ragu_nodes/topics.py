"""Every topic and service: its name, type and quality of service."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PoseArray
from ragu import msg
from rclpy.node import Node
from rclpy.publisher import Publisher
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import Image, JointState
from std_msgs.msg import String


@dataclass(frozen=True)
class Topic:
    name: str
    message: Any
    depth: int = 1
    latched: bool = False
    lossy: bool = False
    """Subscribe as best effort, which matches any publisher. Ours are always reliable."""

    def publisher(self, node: Node) -> Publisher:
        return node.create_publisher(self.message, self.name, self._qos(lossy=False))

    def subscribe(self, node: Node, callback: Callable[[Any], None]) -> None:
        node.create_subscription(self.message, self.name, callback, self._qos(self.lossy))

    def _qos(self, lossy: bool) -> QoSProfile:
        return QoSProfile(
            depth=self.depth,
            reliability=ReliabilityPolicy.BEST_EFFORT if lossy else ReliabilityPolicy.RELIABLE,
            durability=DurabilityPolicy.TRANSIENT_LOCAL
            if self.latched
            else DurabilityPolicy.VOLATILE,
        )


JOINT_STATES = Topic("/joint_states", JointState, lossy=True)
COMMAND = Topic("/ragu/command", JointState, depth=10)
TASK = Topic("/task", String)
DIAGNOSTICS = Topic("/diagnostics", DiagnosticArray, depth=50)
EPISODE = Topic("/ragu/episode", msg.Episode, depth=1, latched=True)
OBJECTS = Topic("/ragu/objects", PoseArray)
WARPED_POOL = Topic("/ragu/warped_pool", msg.Paths, latched=True)
CANDIDATES = Topic("/ragu/candidates", msg.Paths, latched=True)
CHUNK = Topic("/ragu/chunk", msg.ActionChunk)
CORRECTED_CHUNK = Topic("/ragu/corrected_chunk", msg.ActionChunk)
# Deep queues, so that a flood does not push a "stop" out.
FEEDBACK_TEXT = Topic("/feedback", String, depth=1000)
FEEDBACK = Topic("/ragu/feedback", msg.Feedback, depth=1000)
FEEDBACK_REPLY = Topic("/ragu/feedback_reply", msg.FeedbackReply, depth=100)
SIM_STATE = Topic("/ragu/sim/state", msg.SimState, depth=10)
SIM_OUTCOME = Topic("/ragu/sim/outcome", msg.SimOutcome, depth=100, latched=True)

START, DONE, STOP, RESUME = (f"/ragu/{verb}" for verb in ("start", "done", "stop", "resume"))


def image(camera: str) -> Topic:
    return Topic(f"/ragu/cameras/{camera}/image", Image)


def rgbd(camera: str) -> Topic:
    return Topic(f"/ragu/cameras/{camera}/rgbd", msg.RgbdFrame)
