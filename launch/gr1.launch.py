"""The graph for a Fourier GR-1."""

from launch import LaunchDescription

from ragu_nodes.launching import describe


def generate_launch_description() -> LaunchDescription:
    return describe("gr1")
