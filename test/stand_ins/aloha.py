"""Interbotix's xs_sdk, once for each follower."""

from functools import partial

import numpy as np
from interbotix_xs_msgs import msg, srv

from stand_ins.bench import Bench

JOINTS = ["waist", "shoulder", "elbow", "forearm_roll", "wrist_angle", "wrist_rotate"]
NAMES = [*JOINTS, "gripper", "left_finger", "right_finger"]
FINGER_M, GRIPPER_RAD = (0.0429, 0.0624), (0.6197, 1.6214)
HORN_M, ARM_M = 0.0275, 0.035
ASLEEP = [0, -1.87, 1.63, 0, 0.8, 0]  # past two limits, as far as the simulated stops give
SIDES = ("/follower_left", "/follower_right")


class Aloha(Bench):
    def __init__(self, pose="home"):
        super().__init__("aloha/transfer-cube")
        self._goals = self.world.joints.reshape(2, 7)
        if pose == "asleep":
            self.world.model.jnt_range[:16][np.tile(np.arange(8) < 6, 2)] += [-0.3, 0.3]
            self.world.model.actuator_ctrllimited[:] = False
            self._goals[:, :6] = ASLEEP
            self.world.place(self._goals.ravel())
        self._modes = [{"arm": "position", "gripper": "linear_position"} for _ in SIDES]
        for side, space in enumerate(SIDES):
            for kind, name in (
                (msg.JointGroupCommand, "group"),
                (msg.JointSingleCommand, "single"),
            ):
                self.create_subscription(
                    kind, f"{space}/commands/joint_{name}", partial(self._on_command, side), 10
                )
            for kind, name, serve in (
                (srv.RobotInfo, "get_robot_info", self._info),
                (srv.RegisterValues, "get_motor_registers", self._registers),
                (srv.OperatingModes, "set_operating_modes", self._set_mode),
                (srv.RegisterValues, "set_motor_registers", self._meddle),
                (srv.MotorGains, "set_motor_pid_gains", self._meddle),
                (srv.TorqueEnable, "torque_enable", self._meddle),
                (srv.Reboot, "reboot_motors", self._meddle),
            ):
                self.create_service(kind, f"{space}/{name}", partial(serve, side))

    def servo(self):
        if self.fault != "blocked":
            self.task.command(self._goals.ravel())

    def report_state(self):
        for space, row in zip(SIDES, self.world.joints.reshape(2, 7), strict=True):
            finger = np.interp(self.around_load(row[6]), (0, 1), FINGER_M)
            angle = np.arcsin((HORN_M**2 + finger**2 - ARM_M**2) / (2 * HORN_M * finger))
            finger -= 0.005 * ("other linkage" in self.fault)
            currents_ma = [0.0] * 6 + [-500.0 * ("squeezing" in self.fault), 0.0, 0.0]
            positions = [*row[:6], angle, finger, -finger]
            self.publish_state(f"{space}/joint_states", NAMES, positions, currents_ma)

    def _on_command(self, side, message):
        values = np.ravel(message.cmd)
        if not np.isfinite(values).all():
            self.events["rejected"].append("not finite")
        elif (message.name, len(values)) == ("arm", 6):
            self._goals[side, :6] = values
            self.events[f"arm {side}"].append((self._clock_ns(), values.tolist()))
        elif message.name == "gripper" and self._modes[side]["gripper"] == "current_based_position":
            self._goals[side, 6] = np.interp(values[0], GRIPPER_RAD, (0, 1))
            if side == 0:
                self.events["gripper"].append(round(self._goals[side, 6], 3))
        else:
            self.events["rejected"].append(f"{len(values)} values for {message.name}")

    def _info(self, side, request, response):
        response.mode = self._modes[side][request.name]
        response.profile_type = "time" if "time profile" in self.fault else "velocity"
        return response

    def _registers(self, side, request, response):
        response.values = [int("no torque" not in self.fault)] * 6
        return response

    def _set_mode(self, side, request, response):
        self._modes[side][request.name] = request.mode
        self.events["torque dropped"].append(request.name)
        return response

    def _meddle(self, side, request, response):
        self.events["rejected"].append(type(request).__name__)
        return response
