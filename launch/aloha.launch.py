"""The graph for a pair of ALOHA followers."""

from launch import LaunchDescription

from ragu_nodes.launching import describe


def generate_launch_description() -> LaunchDescription:
    return describe("aloha")
