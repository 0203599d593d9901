task: put the bowl on the plate
policy:
  checkpoint: bundled:franka
perception:
  detector: simulated
sim:
  shift: camera
