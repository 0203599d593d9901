# Where perception last saw the task's objects, for drawing. One entry for each camera and object.
uint64 episode
string[] cameras
string[] names
float64[] scores
float64[] boxes    # left, top, right and bottom of each, in pixels of the camera's rgbd frame
float64[] sigmas_m # how far each object's place is likely to be out
uint32[] corners   # how many corners each outline has
float64[] outlines # the column and row of every corner, one outline after another
