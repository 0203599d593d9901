# Franka Panda with the Franka Hand. docs/robots.md describes each key.
name: panda
urdf: ../../urdf/panda.urdf
rate_hz: 10
joints:
  panda_joint1: {home: 0.0, max_acceleration: 15.0}
  panda_joint2: {home: -0.45, max_acceleration: 7.5}
  panda_joint3: {home: 0.0, max_acceleration: 10.0}
  panda_joint4: {home: -2.55, max_acceleration: 12.5}
  panda_joint5: {home: 0.0, max_acceleration: 15.0}
  panda_joint6: {home: 2.1, max_acceleration: 20.0}
  panda_joint7: {home: 0.785, max_acceleration: 20.0}
arms:
  - name: arm
    tool_frame: panda_hand_tcp
    gripper: {joint: panda_finger_joint1, closed: 0.0, open: 0.04}
table_height_m: 0.0
# The operator stands across the table, facing the robot.
operator_yaw_deg: 180
safety:
  max_jerk:
    panda_joint1: 7500
    panda_joint2: 3750
    panda_joint3: 5000
    panda_joint4: 6250
    panda_joint5: 7500
    panda_joint6: 10000
    panda_joint7: 10000
  workspace_m: [[0.1, -0.7, -0.2], [0.9, 0.7, 0.9]]
