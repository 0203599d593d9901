"""ORPA without ROS or a simulator: an operator's words become joint corrections."""
