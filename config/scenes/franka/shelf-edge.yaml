task: move the block from the shelf to the plate
policy:
  checkpoint: bundled:franka
perception:
  detector: simulated
retrieval:
  pool: metaworld:bin-picking,pick-place,pick-place-wall,shelf-place,basketball
