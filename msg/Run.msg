# What a recording needs in order to be replayed. Control publishes it, latched, on /ragu/run.
uint32 format_version
string settings    # JSON, by dotted name
string weights     # JSON: a fingerprint of each checkpoint and pool that is on the disk
