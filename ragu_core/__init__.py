"""RAGu without ROS or a simulator: robots, demonstrations, guidance and control."""
