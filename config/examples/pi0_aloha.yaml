# The conventions of openpi's ALOHA policies. The rig's cameras must be called cam_high,
# cam_left_wrist and cam_right_wrist, or be mapped to those keys with policy.cameras.
robot: aloha
policy:
  space: aloha
driver:
  file: config/examples/pi0_aloha_driver.yaml
guidance:
  # In openpi's scaling a closed gripper reads about 0.6, which guidance would take for open.
  enabled: false
