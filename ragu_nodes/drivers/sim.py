"""MuJoCo in real time, as one more driver. It also sets up, starts and scores episodes."""

from ragu import msg, srv
from rclpy.task import Future
from sensor_msgs.msg import JointState
from std_srvs.srv import Trigger

from ragu_core.control.episode import Outcome
from ragu_core.errors import InputError
from ragu_nodes import images, messages, topics
from ragu_nodes.graph import is_simulated
from ragu_nodes.node import RaguNode
from ragu_sim.tasks.catalogue import TASKS
from ragu_sim.tasks.score import Score

_STATE_NS = 20_000_000
_IMAGE_S, _RGBD_S = 0.1, 0.5
_MAX_CATCH_UP_NS = 500_000_000
# Long enough for the arm to brake, and for the last command to have come, before a reset.
_BETWEEN_EPISODES_NS = 700_000_000
_ANSWER_NS = 2 * 10**9


class SimDriver(RaguNode):
    """Stands in for the arm and its cameras, and runs one episode after another."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        if not is_simulated(self.settings):
            raise InputError("the simulator does not run with hardware or use_sim_time")
        sim = self.settings.sim
        self._task = task = TASKS[sim.scene]()
        self._seed = sim.seed
        task.reset(self._seed, sim.shift)
        self._score: Score | None = None
        self._ended_ns: int | None = None
        self._asked: tuple[int, Future] | None = None
        self._simulated_ns = self.now_ns()
        self._running_ns = 0

        # First, since a real arm on this domain disarms when it sees this publisher.
        self._states = topics.SIM_STATE.publisher(self)
        self._joints = topics.JOINT_STATES.publisher(self)
        self._objects = topics.OBJECTS.publisher(self)
        self._images = {camera: topics.image(camera).publisher(self) for camera in task.cameras}
        self._rgbd = {camera: topics.rgbd(camera).publisher(self) for camera in task.depth_cameras}
        self._outcomes = topics.SIM_OUTCOME.publisher(self)
        self._start, self._done = topics.client(self, "start"), topics.client(self, "done")
        self._resume = topics.client(self, "resume")
        self.follow_episodes(self._on_episode)
        self.listen(topics.COMMAND, self._on_command)
        self.every(min(_STATE_NS, self.robot.period_ns // 2) * 1e-9, self._publish_joints)
        self.every(_IMAGE_S, self._publish_sensors)
        self.every(_IMAGE_S, self._run_episodes)
        self.every(_RGBD_S, self._publish_rgbd)

    def close(self) -> None:
        self._task.world.cameras.close()

    def _catch_up(self) -> int:
        """Run the physics up to the present, which is returned."""
        now_ns = self.now_ns()
        step_ns = min(max(now_ns - self._simulated_ns, 0), _MAX_CATCH_UP_NS)
        self._task.advance(step_ns)
        self._simulated_ns = now_ns
        self._running_ns += step_ns * (not self.episode.stopped)
        return now_ns

    def _on_command(self, message: JointState) -> None:
        self._catch_up()
        self._task.command(messages.to_joints(self.robot, message))

    def _publish_joints(self) -> None:
        now_ns = self._catch_up()
        self._joints.publish(messages.from_joints(self.robot, now_ns, self._task.world.joints))
        if self._score and self._score.over(self._running_ns * 1e-9, self.episode.active):
            self._finish(self._score)

    def _publish_sensors(self) -> None:
        now_ns, world = self._catch_up(), self._task.world
        self._joints.publish(messages.from_joints(self.robot, now_ns, world.joints))
        self._objects.publish(messages.from_objects(now_ns, self._task.perceived_objects))
        for camera, publisher in self._images.items():
            if publisher.get_subscription_count():
                publisher.publish(images.from_image(now_ns, world.cameras.rgb(camera)))
        state = msg.SimState(header=messages.header(now_ns), qpos=messages.doubles(world.data.qpos))
        state.episode, state.seed = self.episode.id if self._score else 0, self._seed
        self._states.publish(state)

    def _publish_rgbd(self) -> None:
        for camera, publisher in self._rgbd.items():
            if publisher.get_subscription_count():
                publisher.publish(images.from_rgbd(self._catch_up(), self._task.rgbd(camera)))

    def _on_episode(self) -> None:
        if self.episode.active and self._ended_ns is None:
            self._score, self._running_ns = Score(self._task), 0
        else:
            self._score = None

    def _finish(self, score: Score) -> None:
        outcome = msg.SimOutcome(seed=self._seed, success=score.success, held=score.held)
        outcome.duration_s = score.elapsed_s
        self._outcomes.publish(outcome)
        self.get_logger().info(f"seed {self._seed}: {score}")
        self._done.call_async(Trigger.Request())
        self._score, self._ended_ns = None, self.now_ns()

    def _run_episodes(self) -> None:
        sim, now_ns = self.settings.sim, self.now_ns()
        # With a set number of episodes nobody may be watching, so a safety stop is a failure.
        gave_up = bool(self.episode.fault and sim.episodes)
        if self._score:
            if gave_up or self.episode.outcome == Outcome.DONE:  # someone else called it done
                self._finish(self._score)
        elif gave_up and not self.episode.active:
            self._resume.remove_pending_request(self._resume.call_async(Trigger.Request()))
        elif self._ended_ns is None:
            self._ask_to_start(now_ns)
        elif self.episode.stopped or self.episode.homing:
            self._ended_ns = now_ns
        elif abs(now_ns - self._ended_ns) > _BETWEEN_EPISODES_NS:
            self._seed, self._ended_ns = self._seed + 1, None
            self.finished = self._seed - sim.seed == sim.episodes
            self._task.reset(self._seed, sim.shift)

    def _ask_to_start(self, now_ns: int) -> None:
        """Control refuses until every node is up, so keep asking."""
        if self._asked:
            asked_ns, answer = self._asked
            refused = answer.done() and not answer.result().success
            if not refused and now_ns - asked_ns < _ANSWER_NS:
                return
            self._start.remove_pending_request(answer)
        if self._start.service_is_ready():
            request = srv.StartEpisode.Request(seed=self._seed, task=self._task.instruction(""))
            self._asked = now_ns, self._start.call_async(request)
