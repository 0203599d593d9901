# A hardware driver's state, latched, on /ragu/arm.
string run      # the one run whose commands it obeys; empty while it is disarmed
string reason   # why it is disarmed
