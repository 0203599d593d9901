# An FR3 with the Franka Hand, under franka_ros2 with no namespace. docs/hardware.md describes each key.
version: 1
kind: trajectory
controller: /fr3_arm_controller
joint_states: /franka/joint_states
wrench: /franka_robot_state_broadcaster/external_wrench_in_base_frame
gripper:
  kind: franka-hand
  name: /franka_gripper
  joint_states: /franka_gripper/joint_states
  force_n: 30
franka:
  robot_state: /franka_robot_state_broadcaster/robot_state
  error_recovery: /action_server/error_recovery
  controller_manager: /controller_manager
  hardware_component: FrankaHardwareInterface
  controllers: [joint_state_broadcaster, franka_robot_state_broadcaster, fr3_arm_controller]
