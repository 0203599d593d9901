# LIBERO, as LeRobot and openpi run it: the hand's pose in the world, and steps of that pose.
version: 1
rate_hz: 20
state:
  columns: [x, y, z, rx, ry, rz, gripper, -gripper]
  gripper: {closed: 0.0, open: 0.04}
  # LIBERO does not wrap its axis-angle at half a turn.
  near: [3.14, 0.0, 0.0]
action:
  columns: [x, y, z, rx, ry, rz, gripper]
  mode: delta
  scale: {position: 0.05, rotation: 0.5}
  clip: 1.0
  gripper: {closed: 1.0, open: -1.0}
tracking_gain: 0.25
# The arm and the table stand somewhere else in each suite, though never below the floor.
base: unknown
table_height_m: 0.0
operator_yaw_deg: 180
