task: put the banana in the bowl
policy:
  checkpoint: bundled:franka
perception:
  detector: simulated
retrieval:
  pool: metaworld:bin-picking,pick-place,pick-place-wall,shelf-place,basketball
