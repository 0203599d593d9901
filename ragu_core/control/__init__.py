"""Action chunks, their timing, and the limits on what is commanded."""
