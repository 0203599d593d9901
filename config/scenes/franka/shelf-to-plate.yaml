task: move the block from the shelf to the plate
policy:
  checkpoint: bundled:franka
perception:
  detector: simulated
sim:
  shift: camera
