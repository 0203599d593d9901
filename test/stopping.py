"""Judging how a circling arm stops. Lateness is counted in commands, so load cannot change it."""

import numpy as np
import pytest
from bench_rig import CIRCLING_RAD_S

from ragu_nodes import messages, topics


def runs_of_commands(rig):
    """Control's stream breaks after a repeated command, or when control is another process."""
    sent, commands = rig.watcher.seen[topics.COMMAND], rig.watcher.commands()
    other = np.diff([hash(m.header.frame_id) for m in sent]) != 0
    repeated = np.append(False, ~np.diff(commands, axis=0).any(axis=1))[:-1]
    return np.split(commands, np.flatnonzero(other | repeated) + 1)


def at_speed(rig):
    """For each command, whether it is still a whole step from the one before."""
    commands = rig.watcher.commands()
    if len(commands) < 2:
        return np.zeros(len(commands), bool)
    steps = np.linalg.norm(np.diff(commands[:, : 6 + (rig.robot.name == "franka")], axis=0), axis=1)
    return np.append(False, steps > 0.7 * CIRCLING_RAD_S * rig.robot.period_s)


def until_still(rig):
    """Until the arm has been told nothing new for a while."""

    def told():
        runs = rig.sent()
        return runs[-1][1][-1].tolist() if runs else None

    for _ in range(40):
        before = told(), rig.watcher.commands(-1).tolist()
        rig.watcher.wait(0.35)
        if before == (told(), rig.watcher.commands(-1).tolist()):
            return
    pytest.fail("the arm goes on moving")


def assert_stops_by(rig, deadline_ns):
    stamps_ns = np.array([messages.stamp_of(m.header) for m in rig.watcher.seen[topics.COMMAND]])
    assert at_speed(rig)[stamps_ns > deadline_ns].sum() <= 2
