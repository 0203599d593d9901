# Fingertip paths in the robot's base frame, in metres. Each phase ends at a waypoint.
uint64 episode
uint32[3] shape    # paths, phases, points
float64[] xyz      # row-major, three numbers a point
