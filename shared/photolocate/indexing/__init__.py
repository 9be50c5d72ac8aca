"""Writing to a library: storing photos, training codebooks, building and merging segments."""
