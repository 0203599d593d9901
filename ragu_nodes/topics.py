"""Every topic and service: its name, type and quality of service."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PoseArray, WrenchStamped
from ragu import msg, srv
from rclpy.client import Client
from rclpy.node import Node
from rclpy.publisher import Publisher
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.subscription import Subscription
from sensor_msgs.msg import Image, JointState
from std_msgs.msg import String
from std_srvs.srv import Trigger
from visualization_msgs.msg import MarkerArray

from ragu_core.errors import InputError
from ragu_runtime import sources

HARDWARE_FRAME = "ragu"
"""The frame_id of our hardware driver's joint states, among whoever else's on /joint_states."""


@dataclass(frozen=True)
class Topic:
    """A topic's name, type and quality of service, so that both ends agree."""

    name: str
    message: Any
    depth: int = 1
    latched: bool = False
    lossy: bool = False
    """Subscribe as best effort, which matches any publisher. Ours are always reliable."""

    def publisher(self, node: Node) -> Publisher:
        return node.create_publisher(self.message, self.name, self.qos(lossy=False))

    def subscribe(self, node: Node, callback: Callable[[Any], Any], **options: Any) -> Subscription:
        qos = self.qos(self.lossy)
        return node.create_subscription(self.message, self.name, callback, qos, **options)

    def qos(self, lossy: bool) -> QoSProfile:
        return QoSProfile(
            depth=self.depth,
            reliability=ReliabilityPolicy.BEST_EFFORT if lossy else ReliabilityPolicy.RELIABLE,
            durability=DurabilityPolicy.TRANSIENT_LOCAL
            if self.latched
            else DurabilityPolicy.VOLATILE,
        )


JOINT_STATES = Topic(sources.JOINTS, JointState, lossy=True)
COMMAND = Topic("/ragu/command", JointState, depth=10)
TASK = Topic("/task", String)
DIAGNOSTICS = Topic("/diagnostics", DiagnosticArray, depth=50)
EPISODE = Topic(sources.EPISODE, msg.Episode, depth=1, latched=True)
ENDING = Topic("/ragu/ending", msg.Ending, depth=10)
OBJECTS = Topic(sources.OBJECTS, PoseArray)
OBJECT_POSES = Topic(sources.OBJECT_POSES, msg.ObjectPoses)
WAYPOINTS = Topic("/ragu/waypoints", msg.Waypoints, latched=True)
PROGRESS = Topic("/ragu/progress", msg.Progress, depth=10, latched=True)
WARPED_POOL = Topic("/ragu/warped_pool", msg.Paths, latched=True)
CANDIDATES = Topic("/ragu/candidates", msg.Paths, latched=True)
CHUNK = Topic("/ragu/chunk", msg.ActionChunk)
CORRECTED_CHUNK = Topic("/ragu/corrected_chunk", msg.ActionChunk)
# Deep queues, so that a flood does not push a "stop" out.
FEEDBACK_TEXT = Topic("/feedback", String, depth=20_000)
FEEDBACK = Topic("/ragu/feedback", msg.Feedback, depth=20_000)
FEEDBACK_REPLY = Topic("/ragu/feedback_reply", msg.FeedbackReply, depth=1000)
WRENCH = Topic("/ragu/wrench", WrenchStamped)
ARM = Topic("/ragu/arm", msg.ArmState, latched=True)
RUN = Topic("/ragu/run", msg.Run, latched=True)
STEPS = Topic("/ragu/steps", msg.Step, depth=500)
DETECTIONS = Topic("/ragu/detections", msg.Detections, latched=True)
MARKERS = Topic("/ragu/markers", MarkerArray)
SIM_STATE = Topic("/ragu/sim/state", msg.SimState, depth=10)
SIM_OUTCOME = Topic("/ragu/sim/outcome", msg.SimOutcome, depth=100, latched=True)


def service(verb: str) -> str:
    return f"/ragu/{verb}"


def service_type(verb: str) -> Any:
    return srv.StartEpisode if verb == "start" else Trigger


def client(node: Node, verb: str) -> Client:
    return node.create_client(service_type(verb), service(verb))


def image(camera: str) -> Topic:
    return Topic(sources.image(camera), Image)


def rgbd(camera: str) -> Topic:
    return Topic(sources.rgbd(camera), msg.RgbdFrame)


def of_source(source: str) -> Topic:
    """The topic of a sensor that a unit reads."""
    if camera := camera_of(source):
        return image(camera) if source == sources.image(camera) else rgbd(camera)
    return {topic.name: topic for topic in (JOINT_STATES, OBJECTS, OBJECT_POSES)}[source]


def camera_of(name: str) -> str | None:
    """The camera whose image or frame topic this is."""
    camera = sources.camera_of(name)
    return camera if camera and camera.isidentifier() and camera.isascii() else None


def sensor(name: str) -> Topic:
    """The topic of that name, if a policy could plan from it."""
    topic = image(camera) if (camera := camera_of(name)) else OBJECTS
    if topic.name != name:
        raise InputError(f"{name[:100]!r} is not a sensor's topic")
    return topic
