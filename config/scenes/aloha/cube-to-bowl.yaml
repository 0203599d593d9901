task: put the cube in the bowl
policy:
  checkpoint: bundled:aloha-cube-to-bowl
perception:
  detector: simulated
sim:
  shift: camera
