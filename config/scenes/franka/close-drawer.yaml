task: close the drawer
policy:
  checkpoint: bundled:franka
perception:
  detector: simulated
sim:
  shift: camera
