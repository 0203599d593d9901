import threading

import pytest
from live_graph import watching

from ragu_core.control.episode import Episode
from ragu_core.perception.detector import Detector
from ragu_nodes import images, messages, topics


@pytest.mark.live
def test_a_detection_that_hangs_delays_no_heartbeat_and_its_late_answer_is_dropped(
    franka, tasks, monkeypatch
):
    began, may_end, detect = threading.Event(), threading.Event(), Detector.detect

    def slowly(*arguments):
        began.set()
        assert may_end.wait(60)
        return detect(*arguments)

    monkeypatch.setattr(Detector, "detect", slowly)
    (task := tasks("franka/banana-in-bowl")).reset(0, "none")
    frame = task.rgbd("external")
    with watching(franka) as watcher:
        import rclpy

        from ragu_nodes.perception import PerceptionNode

        rclpy.init(args=[])
        node, ours, pools = PerceptionNode("perception"), watcher.client.node, []
        ours.executor.add_node(node)
        topics.WAYPOINTS.subscribe(ours, pools.append)
        episodes, joints = topics.EPISODE.publisher(ours), topics.JOINT_STATES.publisher(ours)
        frames = topics.rgbd("external").publisher(ours)

        def sense():
            joints.publish(messages.from_joints(franka, node.now_ns(), task.world.joints))
            frames.publish(images.from_rgbd(node.now_ns(), frame))

        def start(number):
            episode = Episode(number, "put the banana in the bowl", 0, True, since_ns=node.now_ns())
            episodes.publish(messages.from_episode(episode))

        try:
            ours.create_timer(0.3, sense)
            start(1)
            watcher.until(began.is_set)
            start(2)
            beats = len(watcher.seen[topics.DIAGNOSTICS])
            watcher.until(lambda: len(watcher.seen[topics.DIAGNOSTICS]) > beats + 2)
            watcher.until(lambda: node.episode.id == 2)
            may_end.set()
            watcher.until(lambda: pools, 60)
            assert [pool.episode for pool in pools] == [2]
        finally:
            may_end.set()
            node.close()
            node.destroy_node()
            rclpy.shutdown()
