task: open the drawer
policy:
  checkpoint: bundled:franka
perception:
  detector: simulated
retrieval:
  pool: metaworld:drawer-open-v3
sim:
  shift: camera
