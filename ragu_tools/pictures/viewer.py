"""`python -m ragu_tools.pictures.viewer SCENE`: a window on the running simulator.

It is a process of its own, so that neither a slow screen nor a missing one touches the graph.
"""

import os
import signal
import sys
from itertools import pairwise

import numpy as np

from ragu_tools.ros import ros_client


def main(scene: str) -> None:
    signal.signal(signal.SIGTERM, lambda *_: os._exit(0))
    os.nice(10)
    with ros_client("viewer") as client:
        from ragu_sim.tasks.catalogue import TASKS  # isort: skip (it chooses MuJoCo's renderer)
        import mujoco.viewer

        from ragu_tools.pictures.footage import Footage
        from ragu_tools.pictures.video import CHOSEN_RGB, OTHERS_RGB

        task, footage = TASKS[scene](detailed=True), Footage()
        task.reset(0)
        model, data = task.world.model, task.world.data
        footage.subscribe(client.node)
        window = mujoco.viewer.launch_passive(model, data, show_left_ui=False, show_right_ui=False)
        window.cam.type = mujoco.mjtCamera.mjCAMERA_FIXED
        window.cam.fixedcamid = model.camera("operator").id
        while window.is_running():
            if not client.spin_until(lambda: footage.moments, 0.5):
                continue
            moment = footage.moments[-1]
            footage.moments.clear()
            with window.lock():
                data.qpos = moment.qpos
                mujoco.mj_forward(model, data)
                drawn = window.user_scn
                drawn.ngeom = 0
                for index, path in enumerate(moment.candidates[:16]):
                    rgb, width = (CHOSEN_RGB, 5) if index == moment.chosen else (OTHERS_RGB, 1)
                    for start, end in pairwise(path.reshape(-1, 3)):
                        line, kind = drawn.geoms[drawn.ngeom], mujoco.mjtGeom.mjGEOM_LINE
                        rgba = np.array([*rgb, 255], np.float32) / 255
                        mujoco.mjv_initGeom(line, kind, np.zeros(3), start, np.eye(3).ravel(), rgba)
                        mujoco.mjv_connector(line, kind, width, start, end)
                        drawn.ngeom += 1
            window.sync()
    os._exit(0)  # the window's thread does not survive an orderly exit


if __name__ == "__main__":
    main(sys.argv[1])
