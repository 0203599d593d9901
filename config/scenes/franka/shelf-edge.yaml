task: move the block from the shelf to the plate
policy:
  checkpoint: bundled:franka
perception:
  detector: simulated
retrieval:
  pool: metaworld:bin-picking,pick-place,assembly,pick-place-wall,basketball
