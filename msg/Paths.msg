# Fingertip paths in the robot's base frame, in metres. Each phase ends at a waypoint.
uint64 episode
uint32[3] shape    # paths, phases, points
float64[] xyz      # row-major, three numbers a point
float64[<=1] grasp_heading_rad  # the direction in which the fingers should close, if it matters
float64[2] sigmas_m             # how far each waypoint is likely to be out
uint32[<=1] reference           # the path that pruning measures from, if one was chosen
bool searching                  # the object is lost; the reach leads out of the cameras' way
string category                 # the skill; empty means pick-and-place
uint8 arm                       # the arm that is to follow them
float64[] faults_m              # for each path, how far it is in obstacles or out of reach; or empty
float64[<=1] end_heading_rad    # the heading at the second waypoint, if it matters
string[] traits                 # what the skill noted of the scene, such as "rim"
uint8 step                      # which step of the task this is, from 0
uint8 steps 1
uint8 attempt                   # how often it has been tried before
string instruction              # the step's own words, for the policy; empty means the task's
float64 clear_height_m          # how high the tool must be to go straight back to the start
