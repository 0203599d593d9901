"""The nodes that the hardware bench has none of: perception, retrieval and the simulator."""

import re
import signal

import pytest
from bench_rig import Circling, Rig, served
from live_graph import watching
from stopping import assert_stops_by, at_speed, runs_of_commands, until_still
from test_control import assert_within_limits

from ragu_core.robot.description import load_robot
from ragu_nodes import messages, topics
from ragu_nodes.graph import node_names
from ragu_sim.configuration import configure
from ragu_sim.tasks.catalogue import TASKS
from ragu_tools.processes import node_processes

pytestmark = pytest.mark.live

PLAIN = {
    "perception": {"detector": "simulated", "follow_objects": False},
    "guidance": {"weight": 0, "hold_other_arms": False},
    "feedback": {"checkpoint": ""},
    "control": {
        "node_timeout_s": 1.5,
        "state_timeout_s": 0.3,
        "speed_scale": 0.5,
        "acceleration_scale": 0.5,
    },
}


@pytest.mark.extra
def test_each_stops_the_arm_when_frozen_or_killed_and_can_be_restarted():
    scene, robot = "franka/banana-in-bowl", load_robot("franka")
    with served(robot, Circling(robot, TASKS[scene].cameras[0])) as address:
        settings = configure({"sim.scene": scene, "policy.server": address, **PLAIN})
        with watching(robot) as watcher, node_processes(settings) as processes:
            rig, seen = Rig(watcher, processes), watcher.seen
            topics.JOINT_STATES.subscribe(watcher.client.node, seen[topics.JOINT_STATES].append)
            names = node_names(settings)
            for name in names:
                processes.start_node(name)
            for name in ("perception", "retrieval", "driver"):
                for fate in (signal.SIGSTOP, signal.SIGKILL):
                    get_moving(rig, names)
                    processes.by_name[name].send_signal(fate)
                    until_still(rig)
                    beats = [m for m in seen[topics.DIAGNOSTICS] if m.status[0].name.endswith(name)]
                    last, wait_s = (
                        (seen[topics.JOINT_STATES], 0.3) if name == "driver" else (beats, 1.5)
                    )
                    assert_stops_by(rig, messages.stamp_of(last[-1].header) + 1e9 * wait_s)
                    for commands in runs_of_commands(rig):
                        assert_within_limits(robot, commands)
                    processes.by_name[name].send_signal(signal.SIGCONT)
                watcher.until_gone(name)
                processes.start_node(name)
            get_moving(rig, names)


def get_moving(rig, names):
    watcher = rig.watcher
    rig.until_heard(names)
    if watcher.seen[topics.EPISODE] and watcher.episode.stopped:
        # Only the fault that the test has just caused may have stopped it.
        assert re.search("held for|from its commands|^$", watcher.episode.fault)
        watcher.must("done", "resume")
    watcher.start()
    count = len(watcher.commands())
    watcher.until(lambda: sum(at_speed(rig)[count:][-3:]) == 3)
