"""`ragu eval --suite`: many cells of episodes, kept as they finish, and one report."""
