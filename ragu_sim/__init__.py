"""MuJoCo scenes, tasks and scripted experts, with no ROS."""

import os

# MuJoCo picks its renderer on import. EGL needs no display.
os.environ.setdefault("MUJOCO_GL", "egl")
# Our frames are small, so Mesa's worker threads cost more than they save.
os.environ.setdefault("LP_NUM_THREADS", "0")
