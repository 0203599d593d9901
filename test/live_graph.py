"""Watching and prodding a real graph over DDS, as a user's own node would."""

import contextlib
import time
from collections import defaultdict
from dataclasses import replace

import numpy as np
import psutil
from conftest import RAGU

from ragu_nodes import messages, topics
from ragu_tools.ros import ros_client

START_S = 90


class Watcher:
    def __init__(self, client, robot):
        self.client, self.robot, self.seen = client, robot, defaultdict(list)
        for topic in (
            topics.COMMAND,
            topics.EPISODE,
            topics.FEEDBACK_REPLY,
            topics.CORRECTED_CHUNK,
        ):
            replace(topic, depth=1000).subscribe(client.node, self.seen[topic].append)
        topics.DIAGNOSTICS.subscribe(client.node, self.seen[topics.DIAGNOSTICS].append)
        self._services = {}
        self.feedback = topics.FEEDBACK_TEXT.publisher(client.node)

    def until(self, condition, timeout_s=15):
        assert self.client.spin_until(condition, timeout_s), f"timed out: {self.problems()}"

    def wait(self, seconds):
        self.client.spin_until(lambda: False, seconds)

    def commands(self, start=0):
        """Control sends its joints in the robot's own order."""
        sent = [m.position for m in self.seen[topics.COMMAND][start:]]
        zero, one = (self.robot.to_positions(value) for value in (0.0, 1.0))
        return (np.reshape(sent, (len(sent), len(zero))) - zero) / (one - zero)

    def until_up(self, names):
        def heard():
            return {s.name for message in self.seen[topics.DIAGNOSTICS] for s in message.status}

        wanted = {f"ragu/{name}" for name in names}
        self.until(lambda: self.seen[topics.EPISODE] and wanted <= heard(), START_S)

    def until_gone(self, name):
        """Until a killed node's lease has ended, after which it can be started again."""
        self.until(lambda: name not in self.client.node.get_node_names())

    def until_moving(self, timeout_s=START_S):
        start = len(self.seen[topics.COMMAND])
        self.until(
            lambda: len(c := self.commands(start)) > 2 and np.ptp(c[:, 1:6], 0).max() > 0.02,
            timeout_s,
        )

    def assert_still(self, settle_s):
        self.wait(settle_s)
        start = len(self.seen[topics.COMMAND])
        self.wait(0.6)
        assert len({tuple(command) for command in self.commands(start)}) <= 1

    def say(self, text):
        """Publish on /feedback, and return the answer."""
        replies = self.seen[topics.FEEDBACK_REPLY]
        count = len(replies)
        self.until(self.feedback.get_subscription_count)
        self.feedback.publish(topics.FEEDBACK_TEXT.message(data=text))

        def answers():
            return [r for r in replies[count:] if not r.id and r.text == text[:200]]

        self.until(answers)
        return answers()[0]

    def call(self, verb):
        """Returns why the service refused, or None."""
        if verb not in self._services:
            self._services[verb] = topics.client(self.client.node, verb)
        self.until(self._services[verb].service_is_ready, START_S)
        answer = self._services[verb].call_async(topics.service_type(verb).Request())
        if not self.client.spin_until(answer.done, 3):
            return "no answer"
        return None if answer.result().success else answer.result().message

    def must(self, *verbs):
        """Call each service once. A refusal fails the test."""
        for verb in verbs:
            refusal = self.call(verb)
            assert refusal is None, f"{verb}: {refusal}"

    def start(self):
        """Start an episode as soon as control has heard from every node."""
        deadline = time.monotonic() + 5
        while refusal := self.call("start"):
            assert refusal.startswith("waiting for ragu/") and time.monotonic() < deadline, refusal
            self.wait(0.1)
        self.until(lambda: self.episode.active)

    @property
    def episode(self):
        return self.seen[topics.EPISODE][-1]

    def problems(self):
        statuses = (s for message in self.seen[topics.DIAGNOSTICS] for s in message.status)
        return {status.message for status in statuses if status.level == status.ERROR}

    def residual(self):
        """The latest chunk's last row."""
        return messages.to_chunk(self.robot, self.seen[topics.CORRECTED_CHUNK][-1]).residual[-1]


@contextlib.contextmanager
def watching(robot):
    with ros_client("test") as client:
        yield Watcher(client, robot)


@contextlib.contextmanager
def running(folder, *command):
    """A program in a process group of its own, with its output in `folder`."""
    with (folder / "out").open("w") as out, (folder / "err").open("w") as err:
        process = psutil.Popen([*map(str, command)], stdout=out, stderr=err, start_new_session=True)
        try:
            yield process
        finally:
            if process.poll() is None:
                for each in [*process.children(recursive=True), process]:
                    each.kill()
                process.wait()
            print((folder / "err").read_text())


def ragu_up(folder, *arguments):
    return running(folder, *RAGU, "up", *arguments, "--json")
