# A node tells control, on /ragu/ending, that an episode is over.
uint64 episode
string outcome     # as in Episode
string cause
