"""The learned residual, and its training."""
