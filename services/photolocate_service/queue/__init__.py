"""Photo intake on Redis streams."""
