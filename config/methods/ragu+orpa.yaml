# Guidance, and feedback through the scene's learned residual.
guidance:
  enabled: true
sim:
  operator: true
