task: insert the peg into the socket
policy:
  checkpoint: bundled:aloha-insertion
  replan_s: 1.0
guidance:
  enabled: false
control:
  # The demonstrations use the arms' full speed, and ACT loses its place if it is held back.
  speed_scale: 1.0
  acceleration_scale: 1.0
  chunk_timeout_s: 2.0
  state_timeout_s: 0.1
  # The demonstrations end with the wrists 8 cm apart, where their padded capsules touch.
  arm_distance_m: -0.02
feedback:
  checkpoint: bundled:orpa-insertion
  step_m: 0.011
  step_rad: 0.3
  keep_after_grasp: 0.2
