"""One module for each `ragu` command: `run(arguments)` returns a Report."""
