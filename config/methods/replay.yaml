# The warped path, played by inverse kinematics. The policy is never asked.
guidance:
  enabled: true
  replay: true
