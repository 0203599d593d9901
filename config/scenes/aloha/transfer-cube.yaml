usual: true
task: hand the cube from the right arm to the left
policy:
  checkpoint: bundled:aloha-transfer-cube
  replan_s: 1.0
guidance:
  enabled: false
control:
  # The demonstrations use the arms' full speed, and ACT loses its place if it is held back.
  speed_scale: 1.0
  acceleration_scale: 1.0
  chunk_timeout_s: 2.0
  state_timeout_s: 0.1
feedback:
  checkpoint: bundled:orpa-transfer-cube
  step_m: 0.013
  step_rad: 0.3
  keep_after_grasp: 0.5
