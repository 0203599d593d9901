"""ros2_robotiq_gripper's 2F-85 in the namespace /robotiq. The gripper moves as it activates.

Its own launch file takes no namespace, so its controller manager would clash with the arm's.
"""

import os

from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument
from launch.substitutions import Command, LaunchConfiguration, PathJoinSubstitution
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue
from launch_ros.substitutions import FindPackageShare

NAMESPACE = "/robotiq"
CONTROLLERS = (
    "joint_state_broadcaster",
    "robotiq_gripper_controller",
    "robotiq_activation_controller",
)


def generate_launch_description() -> LaunchDescription:
    model = PathJoinSubstitution(
        [FindPackageShare("robotiq_description"), "urdf", "robotiq_2f_85_gripper.urdf.xacro"]
    )
    urdf = Command(
        ["xacro ", model, " use_fake_hardware:=false com_port:=", LaunchConfiguration("com_port")]
    )
    description = {"robot_description": ParameterValue(urdf, value_type=str)}
    distribution = "humble" if os.environ.get("ROS_DISTRO") == "humble" else "jazzy"
    controllers = PathJoinSubstitution(
        [FindPackageShare("ragu"), "config", f"robotiq_controllers_{distribution}.yaml"]
    )
    return LaunchDescription(
        [
            DeclareLaunchArgument(
                "com_port", default_value="/dev/ttyUSB0", description="The gripper's serial port."
            ),
            # Humble reads the description as a parameter, and Jazzy from the node after this.
            Node(
                package="controller_manager",
                executable="ros2_control_node",
                namespace=NAMESPACE,
                parameters=[description, controllers],
                output="screen",
            ),
            # Its URDF fixes the gripper to `world`, so its frames stay out of the arm's TF tree.
            Node(
                package="robot_state_publisher",
                executable="robot_state_publisher",
                namespace=NAMESPACE,
                parameters=[description],
                remappings=[("/tf", "tf"), ("/tf_static", "tf_static")],
            ),
            Node(
                package="controller_manager",
                executable="spawner",
                namespace=NAMESPACE,
                arguments=[*CONTROLLERS, "--controller-manager", f"{NAMESPACE}/controller_manager"],
                output="screen",
            ),
        ]
    )
