# The warped path, played by inverse kinematics. The policy is never asked.
guidance:
  enabled: true
  baseline: replay
  speed_m_s: 0.25  # with the clearance, the best in config/suites/franka-tuning.yaml
perception:
  path_clearance_m: 0.1
