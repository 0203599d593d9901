# For franka_bringup's `controllers_yaml`, on Jazzy and on Humble.
/**:
  controller_manager:
    ros__parameters:
      update_rate: 1000
      thread_priority: 98
      # Jazzy only, as franka_bringup has it: the robot paces the loop.
      overruns: {manage: false, print_warnings: false}
      joint_state_broadcaster:
        type: joint_state_broadcaster/JointStateBroadcaster
      franka_robot_state_broadcaster:
        type: franka_robot_state_broadcaster/FrankaRobotStateBroadcaster
      fr3_arm_controller:
        type: joint_trajectory_controller/JointTrajectoryController

  # A Python node cannot take 1,000 messages a second.
  joint_state_broadcaster:
    ros__parameters:
      update_rate: 100
  franka_robot_state_broadcaster:
    ros__parameters:
      update_rate: 50

  fr3_arm_controller:
    ros__parameters:
      joints: [fr3_joint1, fr3_joint2, fr3_joint3, fr3_joint4, fr3_joint5, fr3_joint6, fr3_joint7]
      # The position interface trips the robot's discontinuity reflexes.
      command_interfaces: [effort]
      state_interfaces: [position, velocity]
      # Each trajectory goes on from the last one, not from the measured state. Jazzy reads the
      # first key; Humble knows only the second, which Jazzy calls deprecated.
      interpolate_from_desired_state: true
      open_loop_control: true
      allow_nonzero_velocity_at_trajectory_end: false
      gains:
        fr3_joint1: {p: 600.0, d: 30.0, i: 0.0, i_clamp: 1.0}
        fr3_joint2: {p: 600.0, d: 30.0, i: 0.0, i_clamp: 1.0}
        fr3_joint3: {p: 600.0, d: 30.0, i: 0.0, i_clamp: 1.0}
        fr3_joint4: {p: 600.0, d: 30.0, i: 0.0, i_clamp: 1.0}
        fr3_joint5: {p: 250.0, d: 10.0, i: 0.0, i_clamp: 1.0}
        fr3_joint6: {p: 150.0, d: 10.0, i: 0.0, i_clamp: 1.0}
        fr3_joint7: {p: 50.0, d: 5.0, i: 0.0, i_clamp: 1.0}
