"""`ragu eval`: paired episodes in simulation, and their statistics."""
