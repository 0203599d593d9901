"""franka_ros2, with a joint_trajectory_controller and either gripper."""

import numpy as np
from control_msgs.action import GripperCommand, ParallelGripperCommand
from controller_manager_msgs.srv import SetHardwareComponentState, SwitchController
from franka_msgs.action import ErrorRecovery, Grasp, Move
from franka_msgs.msg import FrankaRobotState
from geometry_msgs.msg import WrenchStamped
from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.qos import qos_profile_sensor_data
from rclpy.task import Future
from scipy.interpolate import CubicHermiteSpline
from trajectory_msgs.msg import JointTrajectory

from ragu_nodes import messages
from stand_ins.bench import Bench

BROADCASTER, KNUCKLE = "/franka_robot_state_broadcaster", "robotiq_85_left_knuckle_joint"
CONTROLLERS = {"joint_state_broadcaster", "franka_robot_state_broadcaster", "fr3_arm_controller"}
RECOVERY = ["error recovery", "hardware active", "controllers active"]


class Franka(Bench):
    def __init__(self, gripper="hand", joints=None):
        super().__init__("franka/banana-in-bowl")
        if joints is not None:
            self.world.place(joints)
        self._names, self._gripper = list(self.robot.joint_names[:7]), gripper
        self._reference, self._speed, self._opening = self.world.joints[:7], np.zeros(7), 1.0
        self._path, self._owed, self._steps = None, [], 0
        self.create_subscription(
            JointTrajectory, "/fr3_arm_controller/joint_trajectory", self._on_path, 10
        )
        served = {
            "hand": {"/franka_gripper/move": Move, "/franka_gripper/grasp": Grasp},
            "robotiq-humble": {"/robotiq/robotiq_gripper_controller/gripper_cmd": GripperCommand},
            "robotiq-jazzy": {
                "/robotiq/robotiq_gripper_controller/gripper_cmd": ParallelGripperCommand
            },
        }[gripper]
        for name, kind in served.items():
            ActionServer(
                self,
                kind,
                name,
                self._grip(kind),
                goal_callback=self._on_goal,
                cancel_callback=lambda _: CancelResponse.ACCEPT,
                callback_group=ReentrantCallbackGroup(),
            )
        ActionServer(self, ErrorRecovery, "/action_server/error_recovery", self._on_recovery)
        manager = "/controller_manager"
        self.create_service(
            SetHardwareComponentState, f"{manager}/set_hardware_component_state", self._on_component
        )
        self.create_service(SwitchController, f"{manager}/switch_controller", self._on_switch)

    def servo(self):
        if self.fault == "reflex":
            self.fault, self._path, self._owed = "", None, list(RECOVERY)
            self._publish_mode(FrankaRobotState.ROBOT_MODE_REFLEX)
        if self._path:
            start_ns, spline = self._path
            time_s = np.clip((self.now_ns - start_ns) * 1e-9, *spline.x[[0, -1]])
            self._reference, self._speed = spline(time_s), spline(time_s, 1)
        if self.fault != "blocked":
            self.task.command(np.append(self._reference, self._opening))

    def report_state(self):
        self._steps += 1
        joints = self.world.joints
        joints[7] = self.around_load(joints[7])
        if self._steps % 6 == 0 and self._gripper == "hand":
            fingers = ["fr3_finger_joint1", "fr3_finger_joint2"]
            self.publish_state("/franka_gripper/joint_states", fingers, [0.04 * joints[7]] * 2)
        elif self._steps % 6 == 0:
            self.publish_state("/robotiq/joint_states", [KNUCKLE], [0.7929 * (1 - joints[7])])
        if self._steps % 3 == 0:  # joint_state_publisher goes on whatever happens, with no source
            self.publish_state("/joint_states", self.robot.joint_names, np.zeros(8))
        if self._owed:
            return
        self.publish_state("/franka/joint_states", self._names, joints[:7])
        if self._steps % 2 == 0:
            wrench = WrenchStamped(header=messages.header(self.now_ns))
            wrench.wrench.force.z = 45.0 if self.fault == "force" else 2.0
            topic = f"{BROADCASTER}/external_wrench_in_base_frame"
            self.outlet(WrenchStamped, topic, qos_profile_sensor_data).publish(wrench)
        if self._steps % 10 == 0:
            self._publish_mode(FrankaRobotState.ROBOT_MODE_MOVE)

    def _publish_mode(self, mode):
        state = FrankaRobotState(robot_mode=mode)
        state.current_errors.cartesian_reflex = mode == FrankaRobotState.ROBOT_MODE_REFLEX
        self.outlet(FrankaRobotState, f"{BROADCASTER}/robot_state").publish(state)

    def _on_path(self, message):
        if self._owed:
            return
        points, start_ns = message.points, messages.stamp_of(message.header) or self.now_ns
        times = [p.time_from_start.sec + 1e-9 * p.time_from_start.nanosec for p in points]
        sizes = {len(v) for p in points for v in (p.positions, p.velocities, p.accelerations)}
        rules = {
            "joints": sorted(message.joint_names) == self._names,
            "no points": bool(points),
            "times": (np.diff(times) > 0).all(),
            "lengths": sizes <= {7},
            "moving at the end": points and np.abs(points[-1].velocities).max() < 1.2e-7,
            "not finite": all(np.isfinite(p.positions).all() for p in points),
        }
        if broken := [rule for rule, kept in rules.items() if not kept]:
            self.events["rejected"] += broken
            return
        order = [message.joint_names.index(name) for name in self._names]
        rows = np.array([[p.positions, p.velocities, p.accelerations] for p in points])[..., order]
        self.events["trajectories"].append((start_ns, rows.tolist()))
        now_s = (self.now_ns - start_ns) * 1e-9
        if ahead := [at for at, time_s in enumerate(times) if time_s > now_s]:  # or else too late
            knots = [
                (now_s, self._reference, self._speed),
                *((times[at], *rows[at, :2]) for at in ahead),
            ]
            self._path = start_ns, CubicHermiteSpline(*zip(*knots, strict=True))

    def _on_goal(self, _):
        return GoalResponse.REJECT if self._fails("refuses") else GoalResponse.ACCEPT

    def _fails(self, how):
        """The fault "gripper HOW" lasts for one goal, and "gripper always HOW" for all."""
        fails = self.fault in (f"gripper {how}", f"gripper always {how}")
        if fails and "always" not in self.fault:
            self.fault = ""
        return fails

    def _grip(self, kind):
        async def execute(handle):
            goal, result = handle.request, kind.Result()
            if kind in (Move, Grasp):
                opening = goal.width / 0.08
            else:
                opening = 1 - np.ravel(goal.command.position)[0] / 0.7929
            if not 0 <= opening <= 1 or (kind is Move and opening < self._opening):
                self.events["rejected"].append(f"{kind.__name__} to {opening}")
            self.events["gripper"].append(float(opening))
            if self._fails("aborts"):
                handle.abort()
                return result
            hangs = self._fails("hangs")
            if not hangs:
                self._opening = opening
            await self._until_done(handle, 60 if hangs else 0.4)
            if handle.is_cancel_requested:
                self.events["cancelled"].append(float(opening))
                handle.canceled()
                return result
            width = 0.08 * self.around_load(self.world.joints[7])
            if (
                kind is Grasp
                and not -goal.epsilon.inner <= width - goal.width <= goal.epsilon.outer
            ):
                self.events["rejected"].append("a grasp outside its epsilon")
            if kind is GripperCommand and self.load and not opening:
                result.stalled = True  # as with Robotiq's own controllers file on Humble
                handle.abort()
            else:
                handle.succeed()
            return result

        return execute

    async def _until_done(self, handle, seconds):
        done, end_ns = Future(), self.now_ns + 1e9 * seconds

        def look():
            if not done.done() and (handle.is_cancel_requested or self.now_ns > end_ns):
                done.set_result(True)

        timer = self.create_timer(0.05, look)
        await done
        self.destroy_timer(timer)

    def _recovered(self, step, valid=True):
        if not (valid and self._owed[:1] == [step]):
            self.events["rejected"].append(step)
            return False
        self.events["recovery"].append(self._owed.pop(0))
        return True

    def _on_recovery(self, handle):
        handle.succeed() if self._recovered(RECOVERY[0]) else handle.abort()
        return ErrorRecovery.Result()

    def _on_component(self, request, response):
        valid = (request.name, request.target_state.id) == ("FrankaHardwareInterface", 3)
        response.ok = self._recovered(RECOVERY[1], valid)
        return response

    def _on_switch(self, request, response):
        response.ok = self._recovered(RECOVERY[2], set(request.activate_controllers) == CONTROLLERS)
        self._reference, self._speed = self.world.joints[:7], np.zeros(7)
        return response
