"""Videos, plots and the viewer."""
