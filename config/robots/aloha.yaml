# ALOHA's two followers. docs/concepts.md describes each key.
name: aloha
urdf: ../../urdf/aloha.urdf
rate_hz: 50
# No acceleration limit is published for the ViperX; this one is ours.
joints:
  vx300s_left/waist: {home: 0.0, max_acceleration: 30.0}
  vx300s_left/shoulder: {home: -0.96, max_acceleration: 30.0}
  vx300s_left/elbow: {home: 1.16, max_acceleration: 30.0}
  vx300s_left/forearm_roll: {home: 0.0, max_acceleration: 30.0}
  vx300s_left/wrist_angle: {home: -0.3, max_acceleration: 30.0}
  vx300s_left/wrist_rotate: {home: 0.0, max_acceleration: 30.0}
  vx300s_right/waist: {home: 0.0, max_acceleration: 30.0}
  vx300s_right/shoulder: {home: -0.96, max_acceleration: 30.0}
  vx300s_right/elbow: {home: 1.16, max_acceleration: 30.0}
  vx300s_right/forearm_roll: {home: 0.0, max_acceleration: 30.0}
  vx300s_right/wrist_angle: {home: -0.3, max_acceleration: 30.0}
  vx300s_right/wrist_rotate: {home: 0.0, max_acceleration: 30.0}
arms:
  - name: left
    tool_frame: vx300s_left/fingertips
    gripper: {joint: vx300s_left/left_finger, closed: 0.01844, open: 0.058}
  - name: right
    tool_frame: vx300s_right/fingertips
    gripper: {joint: vx300s_right/left_finger, closed: 0.01844, open: 0.058}
table_height_m: 0.0
# The operator stands at the table's long side, with the left arm on their left.
operator_yaw_deg: 90
safety:
  # No jerk limit is published either.
  max_jerk: 6000
  workspace_m: [[-0.7, 0.1, -0.2], [0.7, 0.9, 0.7]]
