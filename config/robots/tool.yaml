# A gripper that floats free, for a policy of tool poses that runs in your own loop. The arm that
# carries it has limits of its own, so these never bind. docs/policies.md describes it.
name: tool
urdf: ../../urdf/tool.urdf
rate_hz: 20
joints:
  tool_x: {home: 0.4, max_acceleration: 100000}
  tool_y: {home: 0.0, max_acceleration: 100000}
  tool_z: {home: 0.3, max_acceleration: 100000}
  tool_pitch: {home: 0.0, max_acceleration: 100000}
  tool_roll: {home: 0.0, max_acceleration: 100000}
  tool_spin: {home: 0.0, max_acceleration: 100000}
arms:
  - name: arm
    tool_frame: fingertips
    gripper: {joint: gripper, closed: 0.0, open: 0.04}
# Far below, unless the action space says where the table is.
table_height_m: -10.0
operator_yaw_deg: 180
