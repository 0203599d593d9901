"""`ragu look`: where its frames come from, and what it makes of them."""
