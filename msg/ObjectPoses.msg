# Where the user's own perception says that the objects are, on /ragu/object_poses. Each message replaces the last.
std_msgs/Header header
string[] names
geometry_msgs/Pose[] poses     # of each one's middle, in the robot's base frame, with x along it and z up
geometry_msgs/Vector3[] sizes  # its length, width and height in metres; or empty
