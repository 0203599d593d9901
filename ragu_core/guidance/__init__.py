"""Selecting a candidate path and steering denoising along it."""
