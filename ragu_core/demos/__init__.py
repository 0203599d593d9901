"""Other robots' demonstrations: reading, filtering and storing them."""
