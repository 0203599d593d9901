"""A policy in another process or machine, on openpi's websocket protocol."""
