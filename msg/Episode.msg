# The present episode. Control publishes it, latched, on /ragu/episode.
uint64 id          # differs for every start; 0 before the first
string task
uint64 seed        # for the policy's noise
bool active        # started and not yet done
bool stopped       # latched until a resume
int64 since_ns     # the last start or resume; nothing observed earlier may move the arm
