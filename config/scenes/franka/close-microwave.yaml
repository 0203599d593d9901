task: close the microwave
policy:
  checkpoint: bundled:franka
perception:
  detector: simulated
retrieval:
  pool: metaworld:drawer-close-v3
sim:
  shift: camera
