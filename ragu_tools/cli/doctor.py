"""`ragu doctor`: what would stop a run, found without moving anything."""

import argparse

from ragu_tools.cli.options import ROBOTS, add_configuration, add_flag, add_run, settings_from
from ragu_tools.cli.report import Report, table


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("robot", nargs="?", help=ROBOTS)
    add_flag(parser, "--hardware", "check a real arm's topics; nothing moves")
    add_run(parser)
    add_configuration(parser)


def run(arguments: argparse.Namespace) -> Report:
    from ragu_core.robot.description import load_robot
    from ragu_tools.doctor import Sensed
    from ragu_tools.doctor.install import check_install
    from ragu_tools.doctor.models import check_models
    from ragu_tools.ros import has_ros, ros_client

    settings = settings_from(arguments, arguments.method)
    robot = load_robot(settings.robot)
    findings = list(check_install(settings, robot))
    sensed = Sensed(None, {})
    if has_ros():
        with ros_client("doctor") as client:
            from ragu_tools.doctor.calibration import check_calibrations
            from ragu_tools.doctor.sensing import sense
            from ragu_tools.doctor.traffic import check_links, check_streams, listen

            streams = listen(client, settings, robot)
            findings += check_streams(client.node, streams, settings)
            findings += check_links(client.node, settings, robot)
        findings += check_calibrations(streams, settings, robot)
        sensed, unreadable = sense(streams, settings, robot)
        findings += unreadable
    findings += check_models(settings, robot, sensed)
    rows = [("ok" if found.ok else "PROBLEM", found.subject, found.detail) for found in findings]
    ok = all(found.ok for found in findings)
    data = {"ok": ok, "checks": [found._asdict() for found in findings]}
    return Report(data, table(("", "check", ""), rows), exit_code=int(not ok))
