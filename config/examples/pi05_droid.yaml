# The conventions of openpi's DROID policies, which know a Franka with a Robotiq gripper.
robot: franka-robotiq
policy:
  space: droid
  cameras: exterior_image_1_left=external,wrist_image_left=wrist
