"""Writing a run as a rosbag2."""
