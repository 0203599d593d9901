# The SO-100 and SO-101 as LeRobot records them with `use_degrees`.
version: 1
rate_hz: 30
state:
  columns: [shoulder_pan, shoulder_lift, elbow_flex, wrist_flex, wrist_roll, gripper]
  units: degrees
  gripper: {closed: 0, open: 100}
action:
  columns: [shoulder_pan, shoulder_lift, elbow_flex, wrist_flex, wrist_roll, gripper]
  units: degrees
  gripper: {closed: 0, open: 100}
