"""The ROS 2 side of ORPA."""
