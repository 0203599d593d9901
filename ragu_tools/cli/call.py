"""`ragu call`: one of the graph's services."""

import argparse

from ragu_core.errors import InputError, RaguError
from ragu_tools.cli.options import between
from ragu_tools.cli.report import Report

_DISCOVERY_S = 5.0
_ANSWER_S = 30.0
_VERBS = ("enable", "disable", "recover", "home", "start", "confirm", "done", "stop", "resume")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("verb", choices=_VERBS)
    parser.add_argument("--task", default="", metavar="TEXT", help="for start")
    parser.add_argument("--seed", type=between(0, 10**9), default=0, metavar="S", help="for start")


def run(arguments: argparse.Namespace) -> Report:
    from ragu_core.tasks.text import task_text
    from ragu_tools.ros import ros_client

    verb = arguments.verb
    if verb != "start" and (arguments.task or arguments.seed):
        raise InputError("--task and --seed go with start")
    with ros_client("call") as client:
        from ragu_nodes import topics

        fields = (
            {"task": task_text(arguments.task), "seed": arguments.seed} if verb == "start" else {}
        )
        service = topics.client(client.node, verb)
        if not client.spin_until(service.service_is_ready, _DISCOVERY_S):
            raise RaguError(f"nothing serves {service.srv_name}; is the graph running?")
        answer = service.call_async(service.srv_type.Request(**fields))
        if not client.spin_until(answer.done, _ANSWER_S):
            raise RaguError(f"{service.srv_name} did not answer; it may or may not have acted")
        if not answer.result().success:
            raise RaguError(answer.result().message)
    return Report({"service": verb, "success": True}, f"{verb}: ok")
