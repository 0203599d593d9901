# Feedback through the scene's learned residual, with no guidance.
guidance:
  enabled: false
sim:
  operator: true
