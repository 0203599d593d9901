task: wipe the table with the sponge
policy:
  checkpoint: bundled:franka
perception:
  detector: simulated
retrieval:
  pool: metaworld:sweep-into-v3
sim:
  shift: camera
