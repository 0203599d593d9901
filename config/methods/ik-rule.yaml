# Feedback by fixed steps, with no learned residual and no guidance.
guidance:
  enabled: false
feedback:
  checkpoint: ""
sim:
  operator: true
