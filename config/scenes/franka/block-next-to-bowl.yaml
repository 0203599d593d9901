task: put the block next to the bowl
policy:
  checkpoint: bundled:franka
perception:
  detector: simulated
sim:
  shift: camera
