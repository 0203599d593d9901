"""The policy interface, and the bundled flow-matching policy."""
