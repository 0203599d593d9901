"""A robot's description and kinematics."""
