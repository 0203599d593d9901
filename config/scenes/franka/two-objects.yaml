task: put the banana in the bowl, then put the block on the plate
policy:
  checkpoint: bundled:franka
perception:
  detector: simulated
sim:
  shift: camera
