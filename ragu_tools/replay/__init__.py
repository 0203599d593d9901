"""Recomputing the commands from a bag."""
