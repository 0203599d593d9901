"""What the stand-ins share: the physics, a RealSense for each camera, faults, and a report.

/stand_in/fault names the faults in force. /stand_in/report is JSON, of what has happened since the
last one. The fault "load" puts an object between the fingers, which stays until "no load".
"""

import json
import random
from collections import defaultdict
from dataclasses import replace

import numpy as np
from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import CameraInfo, Image, JointState
from std_msgs.msg import String

from ragu_nodes import images, messages, topics
from ragu_sim.tasks.catalogue import TASKS

STEP_NS = 10_000_000
LOAD_OPENING = 0.6
SCENE, SCENE_FRAME = "/scene/camera", "scene_color_optical_frame"


class Bench(Node):
    def __init__(self, scene):
        super().__init__("stand_in")
        self.task = TASKS[scene]()
        self.task.reset(0)
        self.world, self.robot = self.task.world, self.task.world.robot
        self.world.robot = replace(self.robot, period_ns=STEP_NS)
        self.fault, self.events, self.now_ns = "", defaultdict(list), self._clock_ns()
        self._outlets, self.load = {}, False
        self._reports = self.create_publisher(String, "/stand_in/report", 1000)
        self.create_subscription(String, "/stand_in/fault", self._on_fault, 10)
        self.create_timer(STEP_NS * 1e-9, self._catch_up)
        self.create_timer(0.1, self._publish_sensors)
        self.create_timer(0.5, self.publish_depth)
        self._objects = topics.OBJECTS.publisher(self)

    def outlet(self, kind, topic, qos=10):
        if topic not in self._outlets:
            self._outlets[topic] = self.create_publisher(kind, topic, qos)
        return self._outlets[topic]

    def publish_state(self, topic, names, positions, efforts=()):
        if self.fault == "no joint states":
            return
        pairs = list(zip(names, map(float, positions), strict=True))
        if self.fault in ("nan", "1e300"):
            pairs[0] = pairs[0][0], float(self.fault)
        if self.fault == "shuffled":
            random.shuffle(pairs)
        names, positions = zip(*pairs, strict=True)
        state = JointState(header=messages.header(self.now_ns), name=names, position=positions)
        state.effort = list(efforts)
        self.outlet(JointState, topic).publish(state)

    def around_load(self, opening):
        return max(opening, LOAD_OPENING) if self.load else opening

    def _on_fault(self, message):
        self.fault = message.data
        self.load = {"load": True, "no load": False}.get(self.fault, self.load)
        self.events["faults"].append(message.data)

    def _clock_ns(self):
        return self.get_clock().now().nanoseconds

    def _catch_up(self):
        while self.now_ns + STEP_NS <= self._clock_ns():
            self.now_ns += STEP_NS
            self.servo()
            self.task.advance(STEP_NS)
        self.report_state()

    def _publish_sensors(self):
        if self.fault != "no images":
            self.publish_images()
        report = {"succeeded": [bool(self.task.succeeded())], **self.events}
        self._reports.publish(String(data=json.dumps(report)))
        self.events.clear()

    def publish_images(self):
        self._objects.publish(messages.from_objects(self.now_ns, self.task.perceived_objects))
        for camera in self.task.cameras:
            # One is best effort, as some drivers' are.
            qos = qos_profile_sensor_data if camera == self.task.cameras[-1] else 10
            outlet = self.outlet(Image, f"/{camera}/camera/color/image_raw", qos)
            if outlet.get_subscription_count():
                outlet.publish(images.from_image(self.now_ns, self.world.cameras.rgb(camera)))

    def publish_depth(self):
        depth = self.outlet(Image, f"{SCENE}/aligned_depth_to_color/image_raw")
        if depth.get_subscription_count():
            frame = self.task.rgbd(self.task.depth_cameras[0])
            millimetres = (1000 * frame.depth_m).clip(0, 65535).astype(np.uint16)
            self.publish_frame(frame.rgb, millimetres, frame.calibration.intrinsics)

    def publish_frame(self, pixels, millimetres, intrinsics):
        """As a RealSense's driver does."""
        rgb = images.from_image(self.now_ns, pixels)
        aligned = images.from_image(self.now_ns + 3_000_000, millimetres)
        rgb.header.frame_id = aligned.header.frame_id = SCENE_FRAME
        aligned.encoding = "16UC1"
        lens = CameraInfo(header=rgb.header, height=rgb.height, width=rgb.width)
        lens.k = np.ravel(intrinsics)
        self.outlet(Image, f"{SCENE}/color/image_raw").publish(rgb)
        self.outlet(Image, f"{SCENE}/aligned_depth_to_color/image_raw").publish(aligned)
        self.outlet(CameraInfo, f"{SCENE}/color/camera_info").publish(lens)
