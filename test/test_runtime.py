"""`Runtime`, as someone with a control loop of their own uses it."""

import subprocess
import sys

import numpy as np
import pytest
from live_graph import watching
from rosgraph_msgs.msg import Clock

from ragu_core.errors import InputError, RaguError
from ragu_core.policies.own_policy import FunctionPolicy
from ragu_nodes import images, messages, topics
from ragu_nodes.graph import node_names
from ragu_nodes.topics import Topic
from ragu_runtime import Runtime
from ragu_sim.configuration import configure
from ragu_tools.processes import node_processes
from ragu_tools.replay.replaying import replay

UNGUIDED = {"guidance.enabled": False}
ROW = np.array([0.3, -0.2, 0.1, 1.0])
STEP_M = 0.008
"""How far Meta-World's hand goes in a step for an action of 1."""


def drive(runtime, steps, state=None):
    """A hand that moves as Meta-World's does. Returns its actions and last state."""
    state, actions = np.array([0.0, 0.6, 0.2, 1.0]) if state is None else state, []
    for _ in range(steps):
        actions.append(runtime.step(state))
        state = np.append(state[:3] + STEP_M * actions[-1][:3], (1 - actions[-1][3]) / 2)
    return np.array(actions), state


def test_unguided_and_uncorrected_it_gives_the_policys_own_actions():
    rng = np.random.default_rng(0)
    chunks = []

    def act(seen):
        chunks.append(rng.uniform(-1, 1, (30, 4)))
        return chunks[-1]

    runtime = Runtime(FunctionPolicy(act, "metaworld"), settings=UNGUIDED)
    runtime.reset("wave")
    actions, _ = drive(runtime, 72)
    np.testing.assert_allclose(actions, np.vstack([chunk[:24] for chunk in chunks]), atol=1e-9)


def test_words_stop_resume_and_correct_a_policy_of_tool_steps():
    runtime = Runtime(FunctionPolicy(lambda _: np.tile(ROW, (30, 1)), "metaworld"), None, UNGUIDED)
    runtime.reset("wave")
    _, state = drive(runtime, 5)
    assert runtime.say("whoa").kind.value == "stop"
    held, state = drive(runtime, 40, state)
    np.testing.assert_allclose(held, np.tile([0, 0, 0, 1], (40, 1)), atol=1e-9)
    assert runtime.episode.stopped
    assert runtime.say("resume").kind.value == "resume"
    assert str(runtime.say("too low")) == "2 cm up"
    actions, _ = drive(runtime, 96, state)
    np.testing.assert_allclose(STEP_M * (actions - ROW).sum(axis=0), [0, 0, 0.02, 0], atol=1e-4)
    runtime.reset("wave")
    np.testing.assert_allclose(drive(runtime, 1)[0], [ROW], atol=1e-9)


def test_a_policy_is_shown_its_own_state_and_its_history():
    shown = []

    def act(seen):
        shown.append([each.state[4] for each in (*seen.history, seen)])
        return np.tile(ROW, (30, 1))

    runtime = Runtime(FunctionPolicy(act, "metaworld", history=2), settings=UNGUIDED)
    for _ in range(2):
        runtime.reset("wave")
        for step in range(25):
            runtime.step({"observation.state": [0, 0.6, 0.2, 1, step]})
    assert shown == [[0, 0, 0], [22, 23, 24]] * 2


def test_mistakes_are_named():
    policy = FunctionPolicy(lambda _: ROW, "metaworld", cameras=["top"])
    runtime = Runtime(policy, settings=UNGUIDED)
    with pytest.raises(RaguError, match="call reset"):
        runtime.step(ROW)
    runtime.reset("wave")
    for observation, cause in (
        ({"qpos": ROW}, "no state; its keys are qpos"),
        (ROW, "no image from camera top"),
        ({"state": ROW, "images": {"top": np.zeros((3, 8, 8))}}, "expected uint8 RGB"),
        ({"state": ROW[:2]}, "has 2 numbers"),
    ):
        with pytest.raises(InputError, match=cause):
            runtime.step(observation)


def test_it_imports_neither_ros_nor_the_simulator():
    program = "import sys; from ragu_runtime import Runtime; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not {"rclpy", "ragu_sim", "mujoco", "torch"} & set(loaded)


@pytest.mark.live
def test_the_live_graph_the_runtime_and_a_replay_give_the_same_commands(tasks, franka, tmp_path):
    """The nodes follow a clock that waits for them, and are shown what the runtime was."""
    task, seen, expected = tasks("franka/banana-in-bowl"), [], []
    words, same = {8: "left 2 cm"}, {"perception.detector": "simulated", "feedback.checkpoint": ""}
    settings = configure({"use_sim_time": True, "record": str(tmp_path / "bag"), **same})
    runtime = Runtime("bundled:franka", "franka", same)
    runtime.reset(settings.task)
    task.reset(0, "camera")
    for step in range(20):
        pictures = {camera: task.world.cameras.rgb(camera) for camera in task.cameras}
        frames = {} if step else {"external": task.rgbd("external")}
        seen.append({"state": task.world.joints, "images": pictures, "rgbd": frames})
        expected.append(runtime.step(seen[-1]))
        task.command(expected[-1])
        task.advance(franka.period_ns)
        if step + 1 in words:
            runtime.say(words[step + 1])

    with watching(franka) as watcher, node_processes(settings) as processes:
        node, names = watcher.client.node, node_names(settings)
        steps, clock = [], Topic("/clock", Clock).publisher(node)
        sensors = [topics.JOINT_STATES, topics.rgbd("external"), *map(topics.image, task.cameras)]
        outlets = {topic.name: topic.publisher(node) for topic in sensors}
        topics.STEPS.subscribe(node, steps.append)
        for name in names:
            processes.start_node(name)
        watcher.until_up(names)
        watcher.until(lambda: clock.get_subscription_count() == len(names))

        def set_clock(now_ns):
            clock.publish(Clock(clock=messages.header(now_ns).stamp))
            watcher.wait(0.15)

        def until_step(name, call, now_ns):
            wanted = name, call, now_ns
            watcher.until(lambda: any((s.node, s.call, s.now_ns) == wanted for s in steps))

        set_clock(9 * franka.period_ns)  # the recorder looks for cameras as time passes
        watcher.until(lambda: all(o.get_subscription_count() > 1 for o in outlets.values()))
        for step, observation in enumerate(seen):
            # Control ticks on each whole period, so all else happens a nanosecond before.
            tick_ns = (10 + step) * franka.period_ns
            now_ns = tick_ns - 1
            set_clock(now_ns)
            if step in words:
                watcher.say(words[step])
            outlets["/joint_states"].publish(
                messages.from_joints(franka, now_ns, observation["state"])
            )
            for camera, picture in observation["images"].items():
                outlets[topics.image(camera).name].publish(images.from_image(now_ns, picture))
            watcher.wait(0.1)
            if not step:
                watcher.start()
                frame = images.from_rgbd(now_ns, observation["rgbd"]["external"])
                outlets[topics.rgbd("external").name].publish(frame)
            if step % 3 == 0:
                until_step("control", "chunk", now_ns)
            set_clock(tick_ns)
            until_step("control", "tick", tick_ns)
        watcher.until(lambda: len(watcher.commands()) == len(expected))
        np.testing.assert_allclose(watcher.commands(), expected, atol=1e-5)
        watcher.wait(1)
    replayed = replay(tmp_path / "bag")
    moving = np.isin(replayed.stamps_ns, (10 + np.arange(len(seen))) * franka.period_ns)
    # The clock stands while the graph shuts down, so braking ticks have the last step's stamp.
    np.testing.assert_allclose(replayed.commands[moving][: len(expected)], expected, atol=1e-5)
    assert np.ptp(expected, axis=0)[:7].max() > 0.1
