# Where one step's work is, in the robot's base frame, in metres. Perception sends it to retrieval.
uint64 episode
float64[] xyz                   # from where the tool takes hold to where it ends; two points or more
float64[2] sigmas_m             # how far each end is likely to be out
float64[<=1] grasp_heading_rad  # the direction in which the fingers should close at each end
float64[<=1] end_heading_rad
float64 load_radius_m           # how far what is carried sticks out from the fingers
string[] traits                 # this and the next seven pass on to Paths, which describes them
string skill
string instruction
uint8 step
uint8 steps 1
uint8 attempt
uint8 arm
bool searching
float64[3] start_m              # where the tool is
float64[] joints                # the robot's joint vector, or empty
float64[] heights_m             # a square map of what stands on the table, row-major, or empty
