# Where perception last saw the task's objects, for drawing. One entry for each camera and object.
uint64 episode
string[] cameras
string[] names
float64[] scores
float64[] boxes    # left, top, right and bottom of each, in pixels of the camera's rgbd frame
