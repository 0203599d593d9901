"""The Franka's tasks, which one policy serves, and their scripted experts."""
