# Our guidance: the defaults.
guidance:
  enabled: true
