"""`ragu call`: one of the graph's services."""

import argparse

from ragu_core.errors import InputError, RaguError
from ragu_tools.cli.report import Report
from ragu_tools.ros import ros_client

_DISCOVERY_S = 5.0
_ANSWER_S = 30.0


def run(arguments: argparse.Namespace) -> Report:
    verb = arguments.verb
    if verb != "start" and (arguments.task or arguments.seed):
        raise InputError("--task and --seed go with start")
    with ros_client("call") as client:
        from ragu_nodes import topics

        fields = {"task": arguments.task, "seed": arguments.seed} if verb == "start" else {}
        service = topics.client(client.node, verb)
        if not client.spin_until(service.service_is_ready, _DISCOVERY_S):
            raise RaguError(f"nothing serves {service.srv_name}; is the graph running?")
        answer = service.call_async(service.srv_type.Request(**fields))
        if not client.spin_until(answer.done, _ANSWER_S):
            raise RaguError(f"{service.srv_name} did not answer; it may or may not have acted")
        if not answer.result().success:
            raise RaguError(answer.result().message)
    return Report({"service": verb, "success": True}, f"{verb}: ok")
