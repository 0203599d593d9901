task: insert the peg into the socket
policy:
  checkpoint: bundled:aloha-insertion
  replan_s: 1.0
guidance:
  enabled: false
control:
  chunk_timeout_s: 2.0
  state_timeout_s: 0.1
