"""What franka_ros2 adds to a trajectory controller: reflexes, and recovering from them."""

from controller_manager_msgs.srv import SetHardwareComponentState, SwitchController
from franka_msgs.action import ErrorRecovery
from franka_msgs.msg import FrankaRobotState
from lifecycle_msgs.msg import State
from rclpy.action import ActionClient
from rclpy.serialization import deserialize_message

from ragu_core.errors import RaguError
from ragu_core.robot.wiring import FrankaWiring
from ragu_nodes.drivers.link import answer, ask
from ragu_nodes.node import RaguNode
from ragu_nodes.topics import Topic

_SUCCEEDED = 4
_BARRED = {
    FrankaRobotState.ROBOT_MODE_GUIDING: "the arm is being guided by hand",
    FrankaRobotState.ROBOT_MODE_REFLEX: "the arm has tripped a reflex; call /ragu/recover",
    FrankaRobotState.ROBOT_MODE_USER_STOPPED: "the user stop is pressed",
    FrankaRobotState.ROBOT_MODE_AUTOMATIC_ERROR_RECOVERY: "the arm is recovering",
}
_DECODED_EVERY = 5


class Reflexes:
    """A reflex also silences the state topics, often before it is reported. The arm node takes
    that silence for a fault, so this only finds it sooner and names it."""

    def __init__(self, node: RaguNode, wiring: FrankaWiring) -> None:
        self._node, self._wiring, manager = node, wiring, wiring.controller_manager
        self._latest: list[bytes] = []
        self._checks = 0
        self._problem: str | None = None
        # The message takes a millisecond to decode, so that is not done for each one.
        Topic(wiring.robot_state, FrankaRobotState, lossy=True).subscribe(
            node, lambda data: self._latest.__setitem__(slice(None), [data]), raw=True
        )
        self._recovery = ActionClient(node, ErrorRecovery, wiring.error_recovery)
        self._component = node.create_client(
            SetHardwareComponentState, f"{manager}/set_hardware_component_state"
        )
        self._switch = node.create_client(SwitchController, f"{manager}/switch_controller")

    def check(self) -> None:
        self._checks += 1
        if self._latest and self._checks % _DECODED_EVERY == 0:
            state = deserialize_message(self._latest.pop(), FrankaRobotState)
            self._problem, errors = _BARRED.get(state.robot_mode), state.current_errors
            named = [name for name in errors.get_fields_and_field_types() if getattr(errors, name)]
            if self._problem and named:
                self._problem += f" ({', '.join(named)})"
        if self._problem:
            raise RaguError(self._problem)

    async def recover(self) -> None:
        """Franka's three steps. A controller that is activated holds where the arm now is."""
        node, wiring = self._node, self._wiring
        action = wiring.error_recovery
        handle = await answer(node, self._recovery.send_goal_async(ErrorRecovery.Goal()), action)
        ended = handle.accepted and await answer(node, handle.get_result_async(), action)
        if not ended or ended.status != _SUCCEEDED:
            raise RaguError(f"{action} failed; release the user stop, and look in Desk")
        active = State(id=State.PRIMARY_STATE_ACTIVE, label="active")
        name = wiring.hardware_component
        if not (await ask(node, self._component, name=name, target_state=active)).ok:
            raise RaguError(f"{name} could not be activated")
        lenient = SwitchController.Request.BEST_EFFORT  # some may have stayed active
        wanted = wiring.controllers
        if not (await ask(node, self._switch, activate_controllers=wanted, strictness=lenient)).ok:
            raise RaguError(f"{', '.join(wanted)} could not be activated")
