# The frozen policy alone.
guidance:
  enabled: false
