# The paper's plain formula, v - weight * grad C, selecting afresh for each chunk.
guidance:
  enabled: true
  baseline: ragu-paper
  weight: 30.0  # with the speed, the best in config/suites/franka-tuning.yaml
  speed_m_s: 0.25
  hold_other_arms: false
perception:
  check_reach: false
  check_obstacles: false
  max_attempts: 0
