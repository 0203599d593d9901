# The simulator's true state, for drawing. No node of the graph subscribes to it.
std_msgs/Header header
uint64 episode
uint64 seed
float64[] qpos
