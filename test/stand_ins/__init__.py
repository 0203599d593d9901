"""Stand-ins for the arms' own ROS drivers: real DDS and the same messages, backed by MuJoCo."""
