# A pull towards the present waypoint, as in OmniGuide. It uses no demonstration.
guidance:
  enabled: true
  baseline: attract
  weight: 30.0  # with the tube, the best in config/suites/franka-tuning.yaml
  tube_m: 0.0
  hold_other_arms: false
perception:
  check_reach: false
  check_obstacles: false
  max_attempts: 0
