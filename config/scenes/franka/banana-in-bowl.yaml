task: put the banana in the bowl
policy:
  checkpoint: bundled:franka
sim:
  shift: camera
