# ALOHA, in ACT and in openpi: joint targets in radians, left arm first, with grippers open at 1.
version: 1
rate_hz: 50
