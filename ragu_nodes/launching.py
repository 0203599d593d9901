"""The graph as a launch description. Each file in launch/ is this, for one robot."""

from pathlib import Path

from launch import Action, LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from ragu_nodes import preflight
from ragu_nodes.graph import local_names
from ragu_sim.configuration import configure

_ARGUMENTS = {
    "hardware": ("", "true drives a real arm, once it is enabled, and not the simulator."),
    "console": ("", "true serves the operator's console."),
    "config": ("", "A YAML file of settings. Any one can also be given as SECTION.KEY:=VALUE."),
    "method": ("", "A file of config/methods, such as base or ragu-paper."),
}


def describe(robot: str) -> LaunchDescription:
    arguments = [
        DeclareLaunchArgument(name, default_value=default, description=help)
        for name, (default, help) in _ARGUMENTS.items()
    ]
    return LaunchDescription([*arguments, OpaqueFunction(function=_nodes, args=[robot])])


def _nodes(context: LaunchContext, robot: str) -> list[Action]:
    given = {k: v for k, v in context.launch_configurations.items() if isinstance(v, str)}
    file, method = given.pop("config"), given.pop("method")
    for short, key in (("hardware", "hardware"), ("console", "console.enabled")):
        if value := given.pop(short):  # unless given, the settings file decides
            given[key] = value
    settings = configure(
        {"robot": robot, **given}, method=method, file=Path(file) if file else None
    )
    preflight.check(settings)
    # Typed, or launch would read text such as "on" or "1" as YAML.
    values = {k: ParameterValue(v, value_type=type(v)) for k, v in settings.flat().items()}
    return [
        Node(
            package="ragu",
            executable="ragu-node",
            exec_name=name,
            arguments=[name],
            parameters=[values],
            output="screen",
            on_exit=Shutdown(),
        )
        for name in local_names(settings)
    ]
