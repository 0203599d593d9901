# For launch/robotiq.launch.py, on Humble.
/**:
  controller_manager:
    ros__parameters:
      update_rate: 500
      joint_state_broadcaster:
        type: joint_state_broadcaster/JointStateBroadcaster
      robotiq_gripper_controller:
        type: position_controllers/GripperActionController
      robotiq_activation_controller:
        type: robotiq_controllers/RobotiqActivationController

  # A Python node cannot take 500 messages a second.
  joint_state_broadcaster:
    ros__parameters:
      update_rate: 50

  robotiq_gripper_controller:
    ros__parameters:
      joint: robotiq_85_left_knuckle_joint
      # Stopping on the object is a grasp, and not a failure.
      allow_stalling: true
      goal_tolerance: 0.02
