task: put the cube in the bowl
policy:
  checkpoint: bundled:aloha-cube-to-bowl
perception:
  detector: simulated
guidance:
  speed_m_s: 0.12
  # gym-aloha's fingers stop short of closed.
  empty_opening: 0.2
sim:
  shift: camera
