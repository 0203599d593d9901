"""A LeRobot plugin: `--policy.discover_packages_path=ragu_runtime.lerobot --policy.type=ragu`.

LeRobot finds the three modules here, and what is in them, by their names.
"""
