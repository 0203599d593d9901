"""The parts of the graph. Each is written once, and driven by ROS, by a `Graph`, or by a replay."""
