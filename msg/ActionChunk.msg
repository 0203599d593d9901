# The arm should be at nominal + residual at each stamp.
uint64 episode
int64 observed_ns      # when the policy's observation was made; a re-issued chunk keeps it
int64 paused_until_ns  # until then the nominal motion stands still
string[] joint_names
int64[] stamps_ns      # one a row, increasing
float64[] nominal      # row-major; rad or m, and grippers from 0 (closed) to 1 (open)
float64[] residual     # the same shape
int32 candidate -1     # the index in /ragu/candidates that guided this chunk, or -1
string[] sensors       # the topics it was planned from, joint states aside; they must keep coming
int64[] sensor_stamps_ns
