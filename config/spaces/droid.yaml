# openpi's DROID policies. A "velocity" of 1 sets a target 0.2 rad from the measured joint.
version: 1
rate_hz: 15
state:
  gripper: {closed: 1.0, open: 0.0}
action:
  mode: delta
  scale: 0.2
  clip: 1.0
  gripper: {closed: 1.0, open: 0.0}
tracking_gain: 0.2
