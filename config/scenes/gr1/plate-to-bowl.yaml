usual: true
task: move the apple from the plate to the bowl
policy:
  checkpoint: bundled:gr1
perception:
  detector: simulated
guidance:
  # With one camera, the policy is as lost near its work as anywhere else.
  handover_m: 0.0
sim:
  shift: camera
