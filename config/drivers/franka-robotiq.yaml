# A DROID rig: an FR3 under franka_ros2, and a 2F-85 started by launch/robotiq.launch.py.
version: 1
kind: trajectory
controller: /fr3_arm_controller
joint_states: /franka/joint_states
wrench: /franka_robot_state_broadcaster/external_wrench_in_base_frame
gripper:
  kind: gripper-controller
  name: /robotiq/robotiq_gripper_controller
  joint_states: /robotiq/joint_states
  force_n: 50
franka:
  robot_state: /franka_robot_state_broadcaster/robot_state
  error_recovery: /action_server/error_recovery
  controller_manager: /controller_manager
  hardware_component: FrankaHardwareInterface
  controllers: [joint_state_broadcaster, franka_robot_state_broadcaster, fr3_arm_controller]
