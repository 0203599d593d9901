# Franka FR3 with a Robotiq 2F-85, as on DROID rigs. docs/robots.md describes each key.
name: franka-robotiq
urdf: ../../urdf/fr3_robotiq.urdf
rate_hz: 15
joints:
  fr3_joint1: {home: 0.0, max_acceleration: 10.0}
  fr3_joint2: {home: -0.45, max_acceleration: 10.0}
  fr3_joint3: {home: 0.0, max_acceleration: 10.0}
  fr3_joint4: {home: -2.55, max_acceleration: 10.0}
  fr3_joint5: {home: 0.0, max_acceleration: 10.0}
  fr3_joint6: {home: 2.1, max_acceleration: 10.0}
  fr3_joint7: {home: 0.0, max_acceleration: 10.0}
arms:
  - name: arm
    tool_frame: robotiq_85_tcp
    gripper: {joint: robotiq_85_left_knuckle_joint, closed: 0.7929, open: 0.0}
table_height_m: 0.0
# The operator stands across the table, facing the robot.
operator_yaw_deg: 180
safety:
  max_jerk: 5000
  # At x rad from a limit, the FR3 trips a reflex above sqrt(k x) - c rad/s. These are [k, c].
  near_limit:
    fr3_joint1: [12, 0.3]
    fr3_joint2: [5.17, 0.2]
    fr3_joint3: [7, 0.2]
    fr3_joint4: [8, 0.3]
    fr3_joint5: [34, 0.35]
    fr3_joint6: [11, 0.35]
    fr3_joint7: [34, 0.35]
  workspace_m: [[0.1, -0.7, -0.2], [0.9, 0.7, 0.9]]
