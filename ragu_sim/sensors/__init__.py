"""Simulated cameras, and a simulated detector."""
