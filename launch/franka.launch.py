"""The graph for a Franka FR3."""

from launch import LaunchDescription

from ragu_nodes.launching import describe


def generate_launch_description() -> LaunchDescription:
    return describe("franka")
