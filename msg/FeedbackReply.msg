# What was understood, and applied. Vectors are as the operator sees them: x away, y left, z up.
string id                  # the Feedback's; empty for text from /feedback
string text                # the first 200 characters
string kind                # correct, good, undo, reset, stop, resume, wait, open, close, keep, forget or refuse
string arm                 # empty if none
float64[3] translation_m
float64[3] rotation_rad
string meaning             # the same in words, or why it was refused
