# How far guidance has got. The policy node publishes it, latched, on /ragu/progress.
uint64 episode
uint8 step
uint8 attempt
string stage        # such as reach, carry, retreat or policy
bool work_is_over   # the tool has let go, or has stopped pushing
bool is_done        # the step's last stage is over, so perception may look for the next
