# Colour and aligned depth from one calibrated camera, at one moment.
std_msgs/Header header
sensor_msgs/Image color
sensor_msgs/Image depth
float64[9] intrinsics          # row-major pinhole matrix, in pixels
float64[16] base_from_camera   # row-major pose of the optical frame
string[] labels                # from a simulated camera's own detector; else empty
float64[] detections           # for each label: left, top, right and bottom in pixels, and a score
