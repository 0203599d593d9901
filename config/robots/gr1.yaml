# The Fourier GR-1: 3 joints in the waist, 7 in each arm and 6 in each hand, 29 in all.
# docs/robots.md describes each key.
name: gr1
urdf: ../../urdf/gr1.urdf
rate_hz: 10
# No acceleration limits are published; these are ours.
joints:
  waist_yaw_joint: {home: 0.0, max_acceleration: 10.0}
  waist_pitch_joint: {home: 0.0, max_acceleration: 10.0}
  waist_roll_joint: {home: 0.0, max_acceleration: 10.0}
  left_shoulder_pitch_joint: {home: 0.25, max_acceleration: 20.0}
  left_shoulder_roll_joint: {home: 0.5, max_acceleration: 20.0}
  left_shoulder_yaw_joint: {home: 0.0, max_acceleration: 20.0}
  left_elbow_pitch_joint: {home: -1.9, max_acceleration: 20.0}
  left_wrist_yaw_joint: {home: -1.1, max_acceleration: 20.0}
  left_wrist_roll_joint: {home: -0.64, max_acceleration: 20.0}
  left_wrist_pitch_joint: {home: 0.0, max_acceleration: 20.0}
  right_shoulder_pitch_joint: {home: 0.25, max_acceleration: 20.0}
  right_shoulder_roll_joint: {home: -0.5, max_acceleration: 20.0}
  right_shoulder_yaw_joint: {home: 0.0, max_acceleration: 20.0}
  right_elbow_pitch_joint: {home: -1.9, max_acceleration: 20.0}
  right_wrist_yaw_joint: {home: 1.1, max_acceleration: 20.0}
  right_wrist_roll_joint: {home: 0.64, max_acceleration: 20.0}
  right_wrist_pitch_joint: {home: 0.0, max_acceleration: 20.0}
arms:
  - name: left
    tool_frame: left_grasp
    gripper: {joint: L_thumb_proximal_pitch_joint, closed: 0.75, open: 0.05}
    fingers:
      - {joint: L_thumb_proximal_yaw_joint, closed: -1.68, open: -1.6}
      - {joint: L_index_proximal_joint, closed: -0.95, open: -0.25}
      - {joint: L_middle_proximal_joint, closed: -0.95, open: -0.25}
      - {joint: L_ring_proximal_joint, closed: -0.95, open: -0.25}
      - {joint: L_pinky_proximal_joint, closed: -0.95, open: -0.25}
  - name: right
    tool_frame: right_grasp
    gripper: {joint: R_thumb_proximal_pitch_joint, closed: 0.75, open: 0.05}
    fingers:
      - {joint: R_thumb_proximal_yaw_joint, closed: -1.68, open: -1.6}
      - {joint: R_index_proximal_joint, closed: -0.95, open: -0.25}
      - {joint: R_middle_proximal_joint, closed: -0.95, open: -0.25}
      - {joint: R_ring_proximal_joint, closed: -0.95, open: -0.25}
      - {joint: R_pinky_proximal_joint, closed: -0.95, open: -0.25}
table_height_m: -0.05
# The operator faces the robot across the table.
operator_yaw_deg: 180
safety:
  workspace_m: [[0.1, -0.65, -0.2], [0.75, 0.65, 0.6]]
  table_m: [[0.17, -0.7], [0.97, 0.7]]
