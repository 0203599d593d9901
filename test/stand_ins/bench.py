"""What the stand-ins share: the physics, a RealSense for each camera, faults, and a report.

/stand_in/fault names the faults in force. /stand_in/report is JSON, of what has happened since the
last one.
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


class Bench(Node):
    def __init__(self, scene):
        super().__init__("stand_in")
        self.task = TASKS[scene]()
        self.task.reset(0)
        self.world, self.robot = self.task.world, self.task.world.robot
        self.world.robot = replace(self.robot, period_ns=STEP_NS)
        self.fault, self.events, self.now_ns = "", defaultdict(list), self._clock_ns()
        self._outlets = {}
        self._reports = self.create_publisher(String, "/stand_in/report", 1000)
        self.create_subscription(String, "/stand_in/fault", self._on_fault, 10)
        self.create_timer(STEP_NS * 1e-9, self._catch_up)
        self.create_timer(0.1, self._publish_sensors)
        self.create_timer(0.5, self._publish_depth)
        self._objects = topics.OBJECTS.publisher(self)

    def outlet(self, kind, topic, qos=10):
        if topic not in self._outlets:
            self._outlets[topic] = self.create_publisher(kind, topic, qos)
        return self._outlets[topic]

    def publish_state(self, topic, names, positions):
        if self.fault == "no joint states":
            return
        pairs = list(zip(names, map(float, positions), strict=True))
        if self.fault in ("nan", "1e300"):
            pairs[0] = pairs[0][0], float(self.fault)
        if self.fault == "shuffled":
            random.shuffle(pairs)
        names, positions = zip(*pairs, strict=True)
        state = JointState(header=messages.header(self.now_ns), name=names, position=positions)
        self.outlet(JointState, topic).publish(state)

    def _on_fault(self, message):
        self.fault = message.data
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
            self._objects.publish(messages.from_objects(self.now_ns, self.task.perceived_objects))
            for camera in self.task.cameras:
                # One is best effort, as some drivers' are.
                qos = qos_profile_sensor_data if camera == self.task.cameras[-1] else 10
                outlet = self.outlet(Image, f"/{camera}/camera/color/image_raw", qos)
                if outlet.get_subscription_count():
                    outlet.publish(images.from_image(self.now_ns, self.world.cameras.rgb(camera)))
        report = {"succeeded": [bool(self.task.succeeded())], **self.events}
        self._reports.publish(String(data=json.dumps(report)))
        self.events.clear()

    def _publish_depth(self):
        for camera in self.task.depth_cameras[:1]:
            prefix = "/scene/camera"
            colour = self.outlet(Image, f"{prefix}/color/image_raw")
            depth = self.outlet(Image, f"{prefix}/aligned_depth_to_color/image_raw")
            info = self.outlet(CameraInfo, f"{prefix}/color/camera_info")
            if not depth.get_subscription_count():
                continue
            frame = self.task.rgbd(camera)
            rgb = images.from_image(self.now_ns, frame.rgb)
            rgb.header.frame_id = "scene_color_optical_frame"
            millimetres = (1000 * frame.depth_m).clip(0, 65535).astype(np.uint16)
            aligned = images.from_image(self.now_ns + 3_000_000, millimetres)
            aligned.encoding = "16UC1"
            lens = CameraInfo(header=rgb.header, height=rgb.height, width=rgb.width)
            lens.k = frame.calibration.intrinsics.ravel()
            for outlet, message in ((colour, rgb), (depth, aligned), (info, lens)):
                outlet.publish(message)
