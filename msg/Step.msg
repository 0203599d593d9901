# One call that a node made into the library, and what went in. Sent only while someone listens.
string node
string call
uint64 sequence    # counts this node's steps, so that a gap shows
int64 now_ns
uint64 seed
string text
string[] topics    # the messages used ...
int64[] keys       # ... each by its stamp, or for paths and chunks by a checksum
int64 made         # the checksum of what it published, or 0
float64 force_n
float64[] values   # a tick's command, or the corrections that an episode starts with
