"""Robots and rooms in MuJoCo."""
