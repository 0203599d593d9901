task: put the banana in the bowl
policy:
  checkpoint: bundled:franka
perception:
  detector: simulated
retrieval:
  pool: metaworld:bin-picking,pick-place,assembly,pick-place-wall,basketball
