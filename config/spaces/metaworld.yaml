# Meta-World: the hand's position and opening, then anything else; and steps of that position.
version: 1
rate_hz: 80
state:
  columns: [x, y, z, gripper, ...]
  # Its fingers read 0.3 when they meet.
  gripper: {closed: 0.3, open: 1.0}
action:
  columns: [x, y, z, gripper]
  mode: delta
  scale: 0.01
  clip: 1.0
  gripper: {closed: 1.0, open: -1.0}
# Fitted to its own experts, over 16 rows.
tracking_gain: 0.8
base: unknown
table_height_m: 0.0
# The arm faces along y, and the operator faces the arm.
operator_yaw_deg: -90
