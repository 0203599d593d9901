# ALOHA's followers, with the grippers scaled as openpi's ALOHA policies assume: the state over
# finger_m, and the action over gripper_rad. These are not measurements, so leave them as they are.
version: 1
kind: interbotix
arms:
  left:
    namespace: /follower_left
    model: aloha_vx300s
    finger_m: [0.01844, 0.058]
    gripper_rad: [-0.6213, 1.4910]
  right:
    namespace: /follower_right
    model: aloha_vx300s
    finger_m: [0.01844, 0.058]
    gripper_rad: [-0.6213, 1.4910]
