"""Ours beside a peer, timed in one run."""
