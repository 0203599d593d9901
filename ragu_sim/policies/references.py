"""An expert's episode as a reference for the learned residual, with its frames drawn afresh."""

import numpy as np
import pinocchio as pin

from orpa_core.learning.synthetic import Reference, offset_joints
from ragu_core.arrays import Floats, Pixels
from ragu_core.robot.kinematics import Kinematics
from ragu_sim.policies.demonstrations import demonstrate
from ragu_sim.tasks.task import Task

_HOLDING_ATTENTION = 0.4
_IDLE_ATTENTION = 0.04
_IN_HAND_M = 0.06
_ON_TABLE = np.array([1, 1, 0, 0, 0, 1])


def simulated_reference(task: Task, number: int) -> Reference | None:
    """None if the expert failed. It is valid until the task is next reset."""
    demo, world = demonstrate(task, number), task.world
    if not demo:
        return None
    grippers = [arm.gripper_index for arm in world.robot.arms]

    kinematics = Kinematics(world.robot)

    def rewind(frame: int) -> None:
        world.data.qpos = demo.qpos[frame]
        world.refresh()

    def view(frame: int, arm: int, needed: Floats, rng: np.random.Generator) -> dict[str, Pixels]:
        rewind(frame)
        tool, closed = world.true_tool(arm), demo.commands[frame, grippers[arm]] < 0.5
        grips = {name: tool.actInv(task.pose(name)) for name in task.graspable}
        own = [name for name, grasper in task.graspable.items() if grasper == arm]
        if own and not closed and rng.random() < 0.5:
            # Move the object half the time, or the network learns to read the arm's error
            # from the background.
            shift, turn = (needed * _ON_TABLE).reshape(2, 3) @ world.robot.base_from_operator.T
            pose, needed = task.pose(own[0]), needed * (1 - _ON_TABLE)
            task.set_pose(own[0], pin.SE3(pin.exp3(turn) @ pose.rotation, pose.translation + shift))
        world.place(offset_joints(kinematics, arm, demo.joints[frame], -needed))
        for name, grip in grips.items():
            if closed and np.linalg.norm(grip.translation) < _IN_HAND_M:
                task.set_pose(name, world.true_tool(arm) * grip)
        world.refresh()
        camera = task.wrist_cameras[arm]
        return {camera: world.cameras.rgb(camera)}

    attention = np.where(demo.commands[:, grippers] < 0.5, _HOLDING_ATTENTION, _IDLE_ATTENTION)
    for frame, joints in enumerate(demo.joints):
        rewind(frame)
        attention[frame, list(task.misses(joints))] = 1.0
    return Reference(demo.joints, demo.commands, attention, view)
