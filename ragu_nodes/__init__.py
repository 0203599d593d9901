"""The ROS 2 nodes of RAGu. Each converts messages, calls the core and publishes."""
