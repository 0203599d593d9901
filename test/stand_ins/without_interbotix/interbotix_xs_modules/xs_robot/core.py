"""The little that the ALOHA driver uses of interbotix_xs_modules, where it is not installed."""

import rclpy
from interbotix_xs_msgs import msg, srv
from rclpy.callback_groups import ReentrantCallbackGroup
from sensor_msgs.msg import JointState


class InterbotixRobotXSCore:
    joint_states = None

    def __init__(self, robot_model, robot_name, node):
        def client(kind, name):
            made = node.create_client(kind, f"/{robot_name}/{name}", callback_group=group)
            made.wait_for_service()
            return made

        group, commands = ReentrantCallbackGroup(), f"/{robot_name}/commands"
        self.srv_get_info = client(srv.RobotInfo, "get_robot_info")
        self.srv_get_reg = client(srv.RegisterValues, "get_motor_registers")
        self.srv_set_op_modes = client(srv.OperatingModes, "set_operating_modes")
        self._group = node.create_publisher(msg.JointGroupCommand, f"{commands}/joint_group", 10)
        self._single = node.create_publisher(msg.JointSingleCommand, f"{commands}/joint_single", 10)
        node.create_subscription(JointState, f"/{robot_name}/joint_states", self._keep, 10)
        while not self.joint_states:
            rclpy.spin_once(node)

    def robot_write_commands(self, group_name, commands):
        self._group.publish(msg.JointGroupCommand(name=group_name, cmd=commands))

    def robot_write_joint_command(self, joint_name, command):
        self._single.publish(msg.JointSingleCommand(name=joint_name, cmd=command))

    def _keep(self, state):
        self.joint_states = state
