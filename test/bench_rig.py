"""The hardware graph, wired to a stand-in for the arm's own driver."""

import contextlib
import json
import shutil
import threading
from collections import defaultdict

import numpy as np
import pytest
import yaml
from live_graph import START_S, watching
from stand_ins import interfaces
from std_msgs.msg import String
from test_control import assert_within_limits

from ragu_core.control.follower import PERIOD_NS
from ragu_core.files import weights_path
from ragu_core.robot.description import load_robot
from ragu_nodes import topics
from ragu_nodes.graph import node_names
from ragu_nodes.topics import Topic
from ragu_runtime.server import PolicyServer
from ragu_sim.configuration import configure
from ragu_tools.processes import node_processes

CIRCLING_RAD_S = 0.35


class Circling:
    """A policy that takes two joints round a circle, so that any braking shows in the speed."""

    cameras, needs_objects, history = (), False, 0

    def __init__(self, robot, camera):
        self._robot, self.cameras, self.spoil = robot, (camera,), None
        self._columns = [0, robot.arms[0].gripper_index - 1]

    def sample(self, observation, rng, guide=None):
        robot, radius = self._robot, 0.35
        centre = robot.home[self._columns] - [0, radius]
        angle = np.arctan2(*(observation.joints[self._columns] - centre))
        angles = angle + CIRCLING_RAD_S / radius * np.arange(robot.period_s, 2.5, robot.period_s)
        rows = np.tile(robot.home, (len(angles), 1))
        rows[:, self._columns] = centre + radius * np.transpose([np.sin(angles), np.cos(angles)])
        if self.spoil is not None:
            rows[:, 1] = self.spoil
        return rows


@contextlib.contextmanager
def served(robot, policy):
    with PolicyServer(robot, policy, robot.period_s).listen("127.0.0.1", 0) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"ws://127.0.0.1:{server.socket.getsockname()[1]}"


def own_copy(bundled, folder):
    """A real arm refuses the bundled weights where they lie."""
    source = weights_path(bundled)
    return str((shutil.copytree if source.is_dir() else shutil.copy)(source, folder / source.name))


def rig_file(folder, *cameras, **more):
    entries = {name: {"preset": "realsense", "prefix": f"/{name}/camera"} for name in cameras}
    (folder / "rig.yaml").write_text(yaml.safe_dump({"cameras": entries | more}))
    return str(folder / "rig.yaml")


def _holds(message):
    return [problem for problem in message.split("; ") if problem.startswith("holding the arm")]


class Rig:
    """A graph under test, and what its arm has been told."""

    def __init__(self, watcher, processes, names=()):
        self.watcher, self.processes, self.robot = watcher, processes, watcher.robot
        self.events, node = defaultdict(list), watcher.client.node
        Topic("/stand_in/report", String, depth=1000).subscribe(node, self._on_report)
        self._episodes, self._said = 0, []
        topics.DIAGNOSTICS.subscribe(node, self._on_status)
        self._names = [name for name in names if name != "console"]
        topics.ARM.subscribe(node, watcher.seen[topics.ARM].append)
        self._faults = Topic("/stand_in/fault", String, depth=10).publisher(node)

    @property
    def armed(self):
        return bool(self.watcher.seen[topics.ARM][-1].run)

    def inject(self, fault):
        self.watcher.until(self._faults.get_subscription_count)
        count = len(self.events["faults"])
        self._faults.publish(String(data=fault))
        self.watcher.until(lambda: fault in self.events["faults"][count:])

    def enable(self):
        """As soon as the driver has found the arm. Nothing moves yet, so no stop can be hidden."""
        assert not self.armed
        self.watcher.until(lambda: self.watcher.call("enable") is None or self.watcher.wait(0.1))
        self.watcher.until(lambda: self.armed)

    def until_heard(self, names):
        """Until each of these nodes has spoken again, and so is neither loading nor frozen."""
        heard = self.watcher.seen[topics.DIAGNOSTICS]
        count, wanted = len(heard), {f"ragu/{name}" for name in names}

        def all_heard():
            silent = wanted - {message.status[0].name for message in heard[count:]}
            for name in silent:
                process = self.processes.by_name[name.removeprefix("ragu/")]
                assert process.poll() is None, f"{name} has ended"
            return not silent

        self.watcher.until(all_heard, START_S)

    def begin(self):
        """From a stopped or idle arm, start a new episode. Any later hold or stop is noted."""
        watcher = self.watcher
        self.until_heard(self._names)
        watcher.must("done")
        watcher.until(lambda: not watcher.episode.active)
        if not self.armed:
            self.enable()
        if watcher.episode.stopped:
            watcher.must("resume")
            watcher.until(lambda: not watcher.episode.stopped)
        # A problem stays on /diagnostics for 3 s, and would be taken for a new one.
        watcher.until(lambda: self._said and not _holds(self._said[-1]))
        self._episodes = len(watcher.seen[topics.EPISODE])
        self._said.clear()
        watcher.start()
        if watcher.episode.unconfirmed:  # refused until perception has found the objects
            self.until(lambda: watcher.call("confirm") is None or watcher.wait(0.2), 60)

    def interruptions(self):
        """Why the arm has held, and then why it has stopped, since `begin`."""
        episodes = self.watcher.seen[topics.EPISODE][self._episodes :]
        stops = [episode.fault or "stopped" for episode in episodes if episode.stopped]
        holds = [hold for message in self._said for hold in _holds(message)]
        return list(dict.fromkeys(holds + stops))

    def until(self, condition, timeout_s=15):
        """Wait, and fail if the arm holds or stops meanwhile."""
        self.watcher.until(lambda: self.interruptions() or condition(), timeout_s)
        assert not self.interruptions(), self.interruptions()

    def sent(self):
        """What the arm was told, as unbroken runs of rows 20 ms apart, one run for each arm."""
        return self._trajectory_runs() if self.events["trajectories"] else self._servo_runs()

    def assert_sent_within_limits(self):
        assert not self.events["rejected"]
        for columns, rows in self.sent():
            whole = np.tile(self.robot.home, (len(rows), 1))
            whole[:, columns] = rows
            assert_within_limits(self.robot, whole, 1.0, PERIOD_NS * 1e-9, rounding=3e-7)

    def _on_status(self, message):
        if message.status[0].name == "ragu/control":
            self._said.append(message.status[0].message)

    def _on_report(self, message):
        for key, values in json.loads(message.data).items():
            self.events[key] += values

    def _trajectory_runs(self):
        """Each message is followed until the next takes over, and the last to its end."""
        sent, runs = self.events["trajectories"], [[]]
        for (start_ns, points), following in zip(sent, [*sent[1:], None], strict=True):
            positions = [point[0] for point in points]
            steps = round((following[0] - start_ns) / PERIOD_NS) if following else len(points)
            runs[-1] += positions[:steps]
            if steps >= len(points):
                runs[-1] += [positions[-1]] * 2
                runs.append([])
        return [(range(7), np.array(run)) for run in runs if run]

    def _servo_runs(self):
        """A servo stands at its last target, so a late one starts a new run."""
        runs = []
        for side in (0, 1):
            if sent := self.events[f"arm {side}"]:
                stamps_ns, rows = map(np.array, zip(*sent, strict=True))
                breaks = np.flatnonzero(np.diff(stamps_ns) > 2.5 * PERIOD_NS) + 1
                runs += [(range(7 * side, 7 * side + 6), run) for run in np.split(rows, breaks)]
        return runs


@contextlib.contextmanager
def on_the_bench(stand_in, changes, start=None):
    """`start(processes, name)` replaces the usual way to start a node."""
    settings = configure({"hardware": True, **changes})
    with pytest.MonkeyPatch.context() as patch:
        for name, value in interfaces.environment().items():
            patch.setenv(name, value)
        with watching(load_robot(settings.robot)) as watcher, node_processes(settings) as processes:
            # These tests enable a driver, which must find no arm but the stand-in.
            watcher.wait(1.5)
            assert len(watcher.client.node.get_node_names()) == 1, "the tests' domain is in use"
            rig = Rig(watcher, processes, node_names(settings))
            processes.start("stand-in", "stand_ins", *stand_in)
            watcher.until(lambda: rig.events["succeeded"], START_S)
            for name in node_names(settings):
                start(processes, name) if start else processes.start_node(name)
            watcher.until(
                lambda: watcher.seen[topics.ARM] and watcher.seen[topics.EPISODE], START_S
            )
            yield rig
