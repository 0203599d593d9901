task: open the microwave
policy:
  checkpoint: bundled:franka
perception:
  detector: simulated
sim:
  shift: camera
