# The score of one simulated episode.
uint64 seed
bool success
bool held          # and it had lasted when the episode ended
float64 duration_s
