"""What each command accepts. Nothing here may be slow to import."""
