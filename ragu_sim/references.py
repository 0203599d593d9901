"""An expert's episode as a reference for the learned residual, with its frames drawn afresh."""

import numpy as np

from orpa_core.synthetic import Reference
from ragu_core.arrays import Floats, Pixels
from ragu_sim.demonstrations import demonstrate
from ragu_sim.tasks.task import Task

_HOLDING_ATTENTION = 0.4
_IDLE_ATTENTION = 0.04
_IN_HAND_M = 0.06


def simulated_reference(task: Task, number: int) -> Reference | None:
    """None if the expert failed. It is valid until the task is next reset."""
    demo, world = demonstrate(task, number), task.world
    if not demo:
        return None
    grippers = [arm.gripper_index for arm in world.robot.arms]

    def rewind(frame: int) -> None:
        world.data.qpos = demo.qpos[frame]
        world.refresh()

    def view(frame: int, arm: int, joints: Floats) -> dict[str, Pixels]:
        rewind(frame)
        tool = world.true_tool(arm)
        grips = {name: tool.actInv(task.pose(name)) for name in task.graspable}
        world.place(joints)
        for name, grip in grips.items():
            closed = demo.commands[frame, grippers[arm]] < 0.5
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
