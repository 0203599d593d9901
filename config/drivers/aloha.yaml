# ALOHA's followers, under Interbotix's aloha_bringup. docs/hardware.md describes each key.
# finger_m and gripper_rad are Interbotix's own constants, by which an open gripper reads 1.33.
# If your policy's data was recorded with others, copy this file and put those in.
version: 1
kind: interbotix
arms:
  left:
    namespace: /follower_left
    model: aloha_vx300s
    finger_m: [0.0440, 0.0579]
    gripper_rad: [0.6197, 1.6214]
  right:
    namespace: /follower_right
    model: aloha_vx300s
    finger_m: [0.0440, 0.0579]
    gripper_rad: [0.6197, 1.6214]
