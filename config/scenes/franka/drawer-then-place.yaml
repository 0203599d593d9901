task: open the drawer, then put the block in the drawer
policy:
  checkpoint: bundled:franka
perception:
  detector: simulated
sim:
  shift: camera
