# ALOHA's followers, under Interbotix's aloha_bringup. docs/hardware.md describes each key.
# Grippers differ from robot to robot: copy this file and put in your own closed and open readings.
version: 1
kind: interbotix
arms:
  left:
    namespace: /follower_left
    model: aloha_vx300s
    finger_m: [0.0429, 0.0624]
    gripper_rad: [0.6197, 1.6214]
  right:
    namespace: /follower_right
    model: aloha_vx300s
    finger_m: [0.0429, 0.0624]
    gripper_rad: [0.6197, 1.6214]
