task: push the box onto the mark
policy:
  checkpoint: bundled:franka
perception:
  detector: simulated
sim:
  shift: camera
