task: hand the cube from the right arm to the left
policy:
  checkpoint: bundled:aloha-transfer-cube
  replan_s: 1.0
guidance:
  enabled: false
control:
  chunk_timeout_s: 2.0
  state_timeout_s: 0.1
