task: put the banana in the bowl
policy:
  checkpoint: bundled:franka
perception:
  detector: facebook/detr-resnet-50
  short_edge_px: 400
  min_score: 0.5
feedback:
  checkpoint: bundled:orpa-banana-in-bowl
sim:
  shift: camera
