"""How the parts are wired together, with no ROS and no simulator."""
