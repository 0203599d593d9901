# The paper's plain formula, v - weight * grad C, selecting afresh for each chunk.
guidance:
  enabled: true
  step: gradient
  weight: 10.0
  tube_m: 0.0
  patience_s: 0.0
  align_grasp: false
  keep_candidate: false
  gripper_radius_m: 0.0
