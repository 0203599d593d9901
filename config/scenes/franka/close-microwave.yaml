task: close the microwave
policy:
  checkpoint: bundled:franka
perception:
  detector: simulated
retrieval:
  pool: metaworld:door-close-v3
sim:
  shift: camera
