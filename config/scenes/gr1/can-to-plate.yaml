task: put the can on the plate
policy:
  checkpoint: bundled:gr1
perception:
  detector: simulated
  # Half the can's height, and a little more.
  release_clearance_m: 0.038
sim:
  shift: camera
