"""Simulated tasks: a scene, a score and a scripted expert each."""
