"""Turning understood feedback into corrected chunks."""
