"""A real arm. It starts disarmed, and once enabled obeys one run of control and nothing else."""

import time

from ragu import msg
from rclpy.callback_groups import MutuallyExclusiveCallbackGroup
from sensor_msgs.msg import JointState

from ragu_core.arrays import Floats
from ragu_core.control.controller import check_plausible
from ragu_core.control.follower import PERIOD_NS, Follower
from ragu_core.control.watchdog import fresh
from ragu_core.errors import InputError, RaguError
from ragu_core.robot.wiring import load_wiring
from ragu_nodes import messages, preflight, topics
from ragu_nodes.drivers.linking import link_for
from ragu_nodes.environment import prefer_this_thread
from ragu_nodes.node import RaguNode


class ArmNode(RaguNode):
    """Passes control's commands to the maker's driver, and that driver's joint states back."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        if not self.settings.hardware:
            raise InputError("the arm node drives a real arm, and runs only with hardware:=true")
        preflight.refuse_simulated_parts(self.settings)
        self._run, self._reason = "", "call /ragu/enable"
        wiring = load_wiring(self.settings.driver.file, self.robot)
        self._link = link_for(self, wiring)
        self._ours_alone = [topics.COMMAND.name, *wiring.command_topics]
        self._follower = Follower(self.robot, self.settings)
        self._measured: tuple[int, Floats] = 0, self.robot.home
        self._joints = topics.JOINT_STATES.publisher(self)
        self._states = topics.ARM.publisher(self)
        self._states.publish(msg.ArmState(reason=self._reason))
        self.follow_episodes(lambda: None)
        self.listen(topics.COMMAND, self._on_command)
        # These wait for other nodes' answers, during which the ticks must go on.
        slow = MutuallyExclusiveCallbackGroup()
        self.serve("enable", self._enable, callback_group=slow)
        self.serve("recover", self._recover, callback_group=slow)
        self.serve("disable", self._disable)
        self._disabled = self._command_ns = 0
        self._due_ns = time.monotonic_ns() + PERIOD_NS
        self.every(PERIOD_NS * 1e-9, self._tick)
        prefer_this_thread()

    def figures(self) -> dict[str, object]:
        return {"armed": bool(self._run), "disarmed_because": self._reason}

    def close(self) -> None:
        self._disarm("the driver has ended")
        while self._follower.limiter and not self._follower.limiter.at_rest:
            time.sleep(max(self._due_ns - time.monotonic_ns(), 0) * 1e-9)
            self._tick()

    def _tick(self) -> None:
        missed = (time.monotonic_ns() - self._due_ns) // PERIOD_NS
        if missed < 0:
            return
        self._due_ns += (missed + 1) * PERIOD_NS
        self._follower.miss(missed, self._link.brakes_by_itself)
        try:
            self._watch_arm()
            if self._run and missed * PERIOD_NS > 1e9 * self.settings.driver.command_timeout_s:
                raise RaguError(f"the driver stood still for {missed * PERIOD_NS * 1e-9:.1f} s")
            if self._follower.lost:
                raise RaguError("the commands broke off while the arm was moving")
            if self._run and self._run != self.episode.run:
                raise RaguError("control has restarted")
            if self._run:
                self._link.grip(self._follower.playing)
        except RaguError as error:
            self._disarm(str(error))
            self.report(str(error))
        if self._follower.tick() is not None and self._follower.limiter:
            self._link.send(self._follower.limiter, self._due_ns - PERIOD_NS)

    def _watch_arm(self) -> None:
        try:
            self._check()
        except RaguError:
            self._follower.forget_set_point()  # the controller may restart, or obey someone else
            raise

    def _check(self) -> None:
        """Pass on the joint state, and raise RaguError for anything that forbids moving."""
        stamp_ns, joints = self._link.read()
        check_plausible(self.robot, joints, "a joint state")
        if stamp_ns != self._measured[0]:
            self._measured = stamp_ns, joints
            self._joints.publish(
                messages.from_joints(self.robot, stamp_ns, joints, topics.HARDWARE_FRAME)
            )
        self._link.check()
        timeout_s = self.settings.control.state_timeout_s
        if not fresh(stamp_ns, self.now_ns(), timeout_s):
            raise RaguError(
                f"no joint state from the arm in the last {timeout_s:g} s: a reflex, a driver "
                "that has stopped, or clocks that disagree"
            )
        if self.count_publishers(topics.SIM_STATE.name):
            raise RaguError("a simulated run is on this ROS domain")
        self.check_alone(self._ours_alone)

    def _on_command(self, message: JointState) -> None:
        self._command_ns = time.monotonic_ns()
        if not self._run:
            return
        try:
            if message.header.frame_id != self._run:
                raise RaguError("a command came from another run")
            timeout_s = self.settings.driver.command_timeout_s
            if not fresh(messages.stamp_of(message.header), self.now_ns(), timeout_s):
                raise RaguError(f"a command was more than {timeout_s:g} s old")
            command = messages.to_joints(self.robot, message)
            check_plausible(self.robot, command, "a command")
            self._follower.hear(command, self._measured[1])
        except RaguError as error:
            self._disarm(str(error))
            raise

    def _disarm(self, reason: str) -> None:
        if self._run:
            self._follower.halt()
            self._link.halt()
            self._run, self._reason = "", reason
            self._states.publish(msg.ArmState(reason=reason))

    async def _enable(self, _: object) -> None:
        if self._run:
            return
        disabled = self._disabled
        self._check_idle()
        await self._link.prepare()
        self._check_idle()
        if disabled != self._disabled:
            raise RaguError("the arm was disabled meanwhile")
        self._run, self._reason = self.episode.run, ""
        self._states.publish(msg.ArmState(run=self._run))

    def _disable(self, _: object) -> None:
        self._disabled += 1
        self._disarm("it was disabled")

    async def _recover(self, _: object) -> None:
        """Only while disarmed, by when control has dropped the plan that caused the reflex."""
        if self._run:
            raise RaguError("the arm is enabled and has reported no fault")
        self._follower.forget_set_point()
        await self._link.recover()

    def _check_idle(self) -> None:
        self._check()
        if not self.episode.run:
            raise RaguError("control is not running")
        if self.episode.running or self.episode.homing:
            raise RaguError("control has yet to stop its episode")
        # The end of its braking would look like a motion that breaks off.
        if time.monotonic_ns() - self._command_ns < 2 * self.robot.period_ns + PERIOD_NS:
            raise RaguError("control is still braking; try again")
