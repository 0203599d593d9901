# Fingertip paths in the robot's base frame, in metres. Each phase ends at a waypoint.
uint64 episode
uint32[3] shape    # paths, phases, points
float64[] xyz      # row-major, three numbers a point
float64[<=1] grasp_heading_rad  # the direction in which the fingers should close, if it matters
float64[2] sigmas_m             # how far each waypoint is likely to be out
uint32[<=1] reference           # the path that pruning measures from, if one was chosen
bool searching                  # the object is lost; the reach leads out of the cameras' way
string category                 # the kind of task; empty means pick-and-place
uint8 arm                       # the arm that is to follow them
float64[] faults_m              # for each path, how far it is in obstacles or out of reach; or empty
