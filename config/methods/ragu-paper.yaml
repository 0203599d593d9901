# The paper's plain formula, v - weight * grad C, selecting afresh for each chunk.
guidance:
  enabled: true
  step: gradient
  weight: 30.0  # with the speed, the best in config/suites/franka-tuning.yaml
  speed_m_s: 0.25
  tube_m: 0.0
  patience_s: 0.0
  align_grasp: false
  keep_candidate: false
  gripper_radius_m: 0.0
  handover_m: 0.0
  anchor: false
  hold_other_arms: false
perception:
  check_reach: false
  check_obstacles: false
