task: put the can on the plate
policy:
  checkpoint: bundled:gr1
perception:
  detector: simulated
  # Half the can's height, and a little more.
  release_clearance_m: 0.038
guidance:
  # With one camera, the policy is as lost near its work as anywhere else.
  handover_m: 0.0
sim:
  shift: camera
