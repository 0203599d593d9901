# A pull towards the present waypoint, as in OmniGuide. It uses no demonstration.
guidance:
  enabled: true
  towards: waypoint
  step: gradient
  weight: 30.0  # with the tube, the best in config/suites/franka-tuning.yaml
  tube_m: 0.0
  patience_s: 0.0
  gripper_radius_m: 0.0
  handover_m: 0.0
  anchor: false
  hold_other_arms: false
perception:
  check_reach: false
  check_obstacles: false
