"""From a pool and waypoints to a few candidate paths."""
