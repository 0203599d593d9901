# The conventions of openpi's DROID policies, which know a Franka with a Robotiq gripper.
robot: franka-robotiq
policy:
  actions: droid-velocity
  tracking_gain: 0.2
  gripper: open-low
  rate_hz: 15
  cameras: exterior_image_1_left=external,wrist_image_left=wrist
