"""From a camera frame to waypoints in the robot's base frame."""
