usual: true
task: move the apple from the plate to the bowl
policy:
  checkpoint: bundled:gr1
perception:
  detector: simulated
sim:
  shift: camera
