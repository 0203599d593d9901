# For launch/robotiq.launch.py, on Jazzy and later.
/**:
  controller_manager:
    ros__parameters:
      update_rate: 500
      joint_state_broadcaster:
        type: joint_state_broadcaster/JointStateBroadcaster
      robotiq_gripper_controller:
        type: parallel_gripper_action_controller/GripperActionController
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
      # robotiq_driver's name for it. Its own controllers file asks for one that it lacks.
      max_effort_interface: robotiq_85_left_knuckle_joint/set_gripper_max_effort
      max_effort: 50.0
