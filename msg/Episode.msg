# The present episode. Control publishes it, latched, on /ragu/episode.
uint64 id          # differs for every start; 0 before the first
string task
uint64 seed        # for the policy's noise
bool active        # started and not yet done
bool stopped       # latched until a resume
int64 since_ns     # the last start or resume; nothing observed earlier may move the arm
bool homing        # the arm is on its way home
string fault       # why the arm stopped itself; empty after an operator's stop
string run         # names this control process; its commands carry it as their frame_id
bool unconfirmed   # nothing moves until the operator has confirmed what perception found
string outcome     # once it is over: succeeded, done, gave-up, blocked, not-found or timed-out
string cause       # the same in words
