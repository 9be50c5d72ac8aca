"""Stage 2: the global feature picks the clusters worth searching."""
