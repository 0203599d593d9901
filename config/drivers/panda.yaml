# A Panda under any stack with a stock trajectory controller; franka_ros2 itself has dropped it.
# Stacks name these differently, so check each with `ragu doctor panda --hardware`.
version: 1
kind: trajectory
controller: /panda_arm_controller
joint_states: /franka/joint_states
gripper:
  kind: franka-hand
  name: /panda_gripper
  joint_states: /panda_gripper/joint_states
  force_n: 30
