"""Training the bundled policies and residuals from the simulator's experts."""
