task: put the cube in the bowl
policy:
  checkpoint: bundled:aloha-cube-to-bowl
perception:
  detector: simulated
guidance:
  # gym-aloha's fingers stop short of closed.
  empty_opening: 0.2
sim:
  shift: camera
