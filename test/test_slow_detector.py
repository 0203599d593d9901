import threading

import pytest
from live_graph import watching

from ragu_core.control.episode import Episode
from ragu_core.perception.camera_locator import CameraLocator
from ragu_nodes import images, messages, topics

TASKS = {1: "put the banana in the bowl", 2: "place the banana in the bowl"}


@pytest.mark.live
def test_a_detection_that_hangs_delays_no_heartbeat_and_its_answer_is_not_the_next_episodes(
    franka, tasks, monkeypatch
):
    began, may_end, detect = threading.Event(), threading.Event(), CameraLocator.locate

    def slowly(*arguments):
        began.set()
        assert may_end.wait(60)
        return detect(*arguments)

    monkeypatch.setattr(CameraLocator, "locate", slowly)
    (task := tasks("franka/banana-in-bowl")).reset(0, "none")
    frame = task.rgbd("external")
    with watching(franka) as watcher:
        import rclpy

        from ragu_nodes.perception import PerceptionNode

        rclpy.init(args=["--ros-args", "-p", "perception.detector:=simulated"])
        node, ours, located = PerceptionNode("perception"), watcher.client.node, []
        ours.executor.add_node(node)
        topics.WAYPOINTS.subscribe(ours, located.append)
        episodes, joints = topics.EPISODE.publisher(ours), topics.JOINT_STATES.publisher(ours)
        frames = topics.rgbd("external").publisher(ours)

        def sense():
            joints.publish(messages.from_joints(franka, node.now_ns(), task.world.joints))
            frames.publish(images.from_rgbd(node.now_ns(), frame))

        def start(number):
            episode = Episode(number, TASKS[number], 0, True, since_ns=node.now_ns())
            episodes.publish(messages.from_episode(episode))

        try:
            ours.create_timer(0.3, sense)
            start(1)
            watcher.until(began.is_set)
            start(2)
            beats = len(watcher.seen[topics.DIAGNOSTICS])
            watcher.until(lambda: len(watcher.seen[topics.DIAGNOSTICS]) > beats + 2)
            may_end.set()
            watcher.until(lambda: any(each.episode == 2 for each in located), 60)
            assert all(each.instruction == TASKS[each.episode] for each in located)
        finally:
            may_end.set()
            node.close()
            node.destroy_node()
            rclpy.shutdown()
